stockade-catalog(5)

# NAME

stockade-catalog - what each package's install scripts were measured to need

# DESCRIPTION

A catalog is a JSON file. One is built in, and *--catalog* replaces it. A package with no entry gets nothing beyond the
base profile, and an entry goes only to the registry's own package of that name.

```
{
  "version": 2,
  "packages": {
    "some-browser": {
      "default": {"hosts": ["cdn.example.com"],
                  "writePaths": [".cache/some-browser"]},
      "versions": {"<2.0.0": {"network": true}}
    }
  }
}
```

# ENTRIES

*default*
	The grant for a version that is in no band.

*versions*
	Bands. Of those above a version, the lowest is used, alone.

*ignore*
	The denials that it was measured to do without: *read*, *write* and *hosts* lists, as in *stockade.json*(5). They stay
	denied and recorded, and pass *--strict*.

*measured*
	The *integrity* and *scripts* of each measured version. A release with an added or swapped command gets no grant.
	That is warned of only if it loses a path or a host by it.

*inferred*
	*true* if its git hooks were inferred from nub's records. They then go only to a direct dependency at a
	measured version, in any catalog.

*startsPostinstall*
	*true* if its scripts only start the project's *postinstall*. They are skipped, and Stockade runs that one.

*unverified*
	Says where an entry came from, if no completed run backs it. An object says that of single hosts.

# GRANTS

*read*, *write*
	*"disk"*, or an object in which *project*, *userHome* or, for writing, *deps* is true. A whole scope leaves out the
	well-known secrets, and paths that lead to unconfined code.

*paths*
	*read* and *write* lists: just these. Each starts with _$project/_, _$git/_, _$modules/_, _$dep/NAME/_ or _$home/_.
	One to read may start with _$workspace/_: the root and each workspace, less their secrets, and with _.env_ as a masked copy.

*network*
	True: any public host.

*hosts*
	Just these. _HOST_ means ports 443 and 80; _HOST:PORT_ means that port.

*writePaths*
	Caches, relative to the home. New files move there after success.

*env*
	Variables that the script may see.

*linux*, *macos*, *win*
	An overlay. Each field that it names replaces the outer one, and null withdraws it.

# SEE ALSO

*stockade*(1), *stockade.json*(5), _share/doc/stockade/catalog.md_, _share/stockade/catalog.schema.json_
