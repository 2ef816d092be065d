stockade.json(5)

# NAME

stockade.json - what a project allows and denies its dependencies' install scripts

# DESCRIPTION

The file lies in the project's root, and is meant to be committed. *stockade allow* and *stockade deny* write it, and it
may be edited. No script can read or write it.

_$XDG\_CONFIG\_HOME/stockade/policy.json_ has the same format, and holds for you alone, in every project. *stockade allow*
puts a path outside the project and the home there, unless it is given *--project*; with *--user* it puts everything
there. The grants of both files add up.

_/etc/stockade/policy.json_ has that format too, and holds for the whole machine. It may only deny, block and set *strict*.
What any of the three files forbids stands.

```
{
  "version": 1,
  "packages": {
    "some-hooks": {
      "allow": [{"source": "registry", "version": "1.2.0",
                 "checksum": "sha512-...",
                 "grant": {"paths": {"write": ["$git/hooks/"]}}}]
    },
    "some-telemetry": {"deny": "scripts"}
  }
}
```

*version* is 1. *"strict": true* makes every build as under *--strict*. Each key of *packages* is a package's name, or for
*deny* and *block* also _NAME_@_RANGE_, with:

*allow*
	A list. Each item has a *grant*, as in *stockade-catalog*(5), and what it is bound to: the *source*, *version* and
	*checksum* in the lockfile, or *"anyVersion": true* for every release in the registry. Hosts that a project names
	may be private, and its paths absolute. A grant may also have *bins*: the programs in PATH whose place the package's bins may take.

*deny*
	*"scripts"* skips the package's scripts. *"catalog"* runs them without its catalog entry.

*block*
	*true* refuses any install that holds the package, with exit code 4, and removes its files. *stockade block* writes it.

*ignore*
	The denials that are expected, which *stockade ignore* writes: lists of paths under *read* and *write*, and of *hosts*.
	They stay denied, and are not warned of. A path stands for itself alone; one that ends in _/_ covers all below it. A
	reach for a secret is never expected.

*notes*
	Text for people.

*project* is what *stockade allow .* adds to the profile of the project's own scripts and of *stockade exec*. It has any of
*grant*, *ignore*, *notes* and *"unconfined": true*, which runs those scripts with no jail. Your own file has *projects* in its
place: such an entry for each project, under the absolute path of its root.

# SEE ALSO

*stockade*(1), _share/doc/stockade/policy.md_, _share/stockade/stockade.schema.json_
