// made-up-registry.js DIR COUNT SCRIPTED: publishes COUNT packages in the directory of tests/support/registry.js,
// and prints the package.json of a project that needs them all. The first SCRIPTED have a postinstall.
const fs = require('fs');

const dir = process.argv[2];
const [count, scripted] = process.argv.slice(3).map(Number);
/** @type {Record<string, string>} */
const dependencies = {};

for (let i = 0; i < count; i++) {
  const name = `p${i}`;
  const scripts = i < scripted ? { postinstall: 'echo built >out' } : undefined;
  fs.mkdirSync(`${dir}/${name}`);
  fs.writeFileSync(`${dir}/${name}/package.json`, JSON.stringify({ name, version: '1.0.0', scripts }));
  dependencies[name] = '1.0.0';
}
console.log(JSON.stringify({ name: 'project', dependencies }));
