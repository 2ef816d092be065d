// made-up-tree.js COUNT SCRIPTED: writes an installed npm tree of COUNT packages in the working directory.
// SCRIPTED of them have a postinstall. Each package depends on up to two others.
const fs = require('fs');

const [count, scripted] = process.argv.slice(2).map(Number);
/** @type {Record<string, object>} */
const packages = {};

/** @param {number[]} indices */
const dependOn = (indices) => Object.fromEntries(indices.filter((i) => i < count).map((i) => [`p${i}`, '^1.0.0']));

for (let i = 0; i < count; i++) {
  const name = `p${i}`;
  const dependencies = dependOn([2 * i + 1, 2 * i + 2]);
  const hasInstallScript = i % (count / scripted) === 0 || undefined;
  const scripts = hasInstallScript && { postinstall: 'echo built >out' };
  const integrity = `sha512-${require('crypto').createHash('sha512').update(name).digest('base64')}`;
  fs.mkdirSync(`node_modules/${name}`, { recursive: true });
  fs.writeFileSync(`node_modules/${name}/package.json`, JSON.stringify({ name, version: '1.0.0', dependencies, scripts }));
  packages[`node_modules/${name}`] = { version: '1.0.0', integrity, hasInstallScript, dependencies };
}

const root = { name: 'project', dependencies: dependOn([0]) };
const lock = { name: 'project', lockfileVersion: 3, requires: true };
fs.writeFileSync('package.json', JSON.stringify(root));
fs.writeFileSync('package-lock.json', JSON.stringify({ ...lock, packages: { '': root, ...packages } }, null, 2));
fs.writeFileSync('node_modules/.package-lock.json', JSON.stringify({ ...lock, packages }, null, 2));
