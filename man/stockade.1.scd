stockade(1)

# NAME

stockade - run each npm dependency's install scripts in a jail of its own

# SYNOPSIS

*stockade* _COMMAND_ [_OPTION_...]

# DESCRIPTION

*stockade install* has the project's package manager (npm, pnpm, Yarn or Bun) fetch with scripts off, and then runs
each dependency's scripts in a jail. A script reads the system and _node\_modules_, and writes its own directory. It gets
more only from the built-in catalog, see *stockade-catalog*(5), or from the project, see *stockade.json*(5). If it fails,
its writes are undone. Each run leaves a signed record.

After *stockade shims install*, and with its line in your shell's start-up files, a plain *npm*, *npx*, *pnpm*, *yarn* or
*bun* command that could run a dependency's script does so through Stockade. The others pass straight to the manager.

The project's own scripts run under a wider profile: all that you have, less credentials and ways to persist.
*stockade exec* runs any command under it, and *stockade explain .* describes it.

Code that the application loads later is confined only under *stockade exec*. Where Stockade cannot confine a
script, it refuses to run it.

# COMMANDS

@COMMANDS@

# EXIT STATUS

*0*
	Done.

*1*
	A script or a check failed, or *stockade review* found a gain.

*2*
	Bad usage or input. Nothing was changed.

*3*
	Unresolved: an effect may have happened, and could not be recorded.

*4*
	Refused: it cannot confine, has no capacity, was not approved, or met a denial under *--strict*.

*stockade run* and *stockade exec* pass on the command's status, and use 125 for their own failures.

*stockade runs find* exits with 1 if no install held the package, or with 3 if none did and some record could not be read.

# ENVIRONMENT

*STOCKADE_TIER*
	As *--tier*.

*STOCKADE_FLAGS*
	Options of *stockade build*, such as *--strict*, for a command that goes through a shim. Spaces separate them.

*HTTPS_PROXY*, *HTTP_PROXY*, *NO_PROXY*
	Granted connections go through this proxy. Scripts never see its password.

*NO_COLOR*, *CI*
	Turn off colour, and the progress line.

*OPENAI_BASE_URL*, *OPENAI_API_KEY*
	The provider for *stockade agent*.

*STOCKADE_OSV_URL*
	The advisory service for *stockade corpus*.

# FILES

_stockade.json_
	The project's grants and refusals.

_$XDG\_STATE\_HOME/stockade_
	The signing key, the records, and the inventories of what was installed.

_$XDG\_CACHE\_HOME/stockade_
	The build cache. It is safe to delete.

_$XDG\_DATA\_HOME/stockade_
	The shims, and the files that put them first in PATH. No jail can write there.

_$XDG\_CONFIG\_HOME/stockade/policy.json_
	Your own grants and refusals, in every project.

_$XDG\_CONFIG\_HOME/stockade/settings.json_
	The pool of workers, memory and processors.

# SEE ALSO

*stockade.json*(5), *stockade-catalog*(5), and the manual in _share/doc/stockade_.
