# For project.bash: turns its records into a line with a path and a line with the content, for each file.

def present: with_entries(select(.value != null));

def package:
  split("\u0002") as $r
  | (reduce range(9; $r | length; 3) as $i ({}; .[$r[$i]][$r[$i + 1]] = $r[$i + 2])) as $fields
  | {name: $r[0], version: $r[1], alias: $r[2], place: $r[3], kind: $r[4], source: $r[5], group: $r[6],
     lock: ($r[8] | fromjson), flags: ($fields.flags // {}), linked: ($r[4] | IN("link", "workspace")),
     manifest: (({name: $r[0], version: $r[1]} + ($fields | del(.flags))) * ($r[7] | fromjson))}
  | .home = (if .linked then .source else .place end);

def spec:
  if .kind == "link" then "file:" + .source
  elif .kind == "from" then .source
  elif .alias != .name then "npm:\(.name)@\(.version)"
  else .version end;

def entry:
  (.manifest | {version, dependencies, optionalDependencies, peerDependencies, bin, bundleDependencies})
  + {name: (if .alias != .name or .linked then .name else null end),
     hasInstallScript: (if .manifest.scripts | .preinstall // .install // .postinstall then true else null end)}
  + (.flags | del(.indirect) | map_values(true))
  + if .linked then {}
    elif .kind == "bundled" then {inBundle: true}
    else {resolved: (if .kind == "from" then .source
                     else "https://registry.test/\(.name)/-/\(.name | split("/")[-1])-\(.version).tgz" end),
          integrity: "sha512-\("\(.name)@\(.version)" + " " * 64 | .[:64] | @base64)"} end
  + .lock | present;

[split("\u0002\u0001\u0002")[] | select(. != "") | package] as $all
| ((reduce $all[] as $p ({name: "project", version: "1.0.0"};
      if $p.kind == "workspace" then .workspaces += [$p.source]
      elif $p.flags.indirect then .
      else .[$p.group][$p.alias] = ($p | spec) end)) * $root) as $manifest
| ([$all[] | {key: .home, value: entry},
             (select(.linked) | {key: .place, value: {resolved: .source, link: true}})] | from_entries) as $entries
| {name: "project", version: "1.0.0", lockfileVersion: 3, requires: true, packages: $entries} as $lock
| ["package.json", $manifest],
  ["package-lock.json", ($lock | .packages = {"": ($manifest | del(.scripts, .overrides, .allowScripts))} + .packages)],
  ["node_modules/.package-lock.json", $lock],
  ($all[] | [.home + "/package.json", .manifest])
| .[0], (.[1] | tojson)
