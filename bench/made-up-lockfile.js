// made-up-lockfile.js MANAGER COUNT [bumped [installed]]: writes a project of COUNT packages in the working
// directory, as npm, pnpm, yarn1, yarn4 or bun locks it. `bumped` gives five of them a newer version.
// `installed` adds the node_modules that the manager would lay out, with a package.json for each package.
const crypto = require('crypto');
const fs = require('fs');
const path = require('path');

const [manager, size, bumped, installed] = process.argv.slice(2);
const count = Number(size);

/** @typedef {{name: string, version: string, range: string, needs: Release[], peers: Release[], scripted: boolean}} Release */

/** @param {string} text @param {'hex' | 'base64'} encoding */
const digest = (text, encoding) => crypto.createHash('sha512').update(text).digest(encoding);
/** @param {Release} release */
const id = ({ name, version }) => `${name}@${version}`;
/** @param {Release} release */
const integrity = (release) => `sha512-${digest(id(release), 'base64')}`;
/** @param {Release} release */
const url = ({ name, version }) => `https://registry.npmjs.org/${name}/-/${path.basename(name)}-${version}.tgz`;
/** @param {Release[]} list @param {(release: Release) => string} value */
const byName = (list, value) => (list.length ? Object.fromEntries(list.map((each) => [each.name, value(each)])) : undefined);
/** @param {Release[]} list */
const ranges = (list) => byName(list, (each) => each.range);
/** @param {string} file @param {string | object} content */
function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}

// A third are scoped, a seventh have a peer, and one in a hundred has a script. Each needs up to six later ones.
/** @type {Release[]} */
const releases = Array.from({ length: count }, (_, i) => ({
  name: i % 3 ? `made-up-package-${i}` : `@scope-${i % 60}/package-${i}`,
  version: `${i % 9}.${i % 23}.${bumped && i % (count / 5) === 7 ? 2 : 1}`,
  range: `^${i % 9}.${i % 23}.1`,
  needs: [],
  peers: [],
  scripted: i % 100 === 99,
}));
const direct = releases.slice(0, 100);
releases.forEach((release, i) => {
  const later = Array.from({ length: (i * i) % 7 }, (_, k) => i + 101 + ((i * 7919 + k * 104729) % (count - i)));
  release.needs = [...new Set([i + 100, ...later])].filter((j) => j < count).map((j) => releases[j]);
  if (i % 7 === 0 && i >= 100) release.peers = [releases[1 + (i % 5)]];
});

/** @param {Release} release */
const facts = (release) => ({ dependencies: ranges(release.needs), peerDependencies: ranges(release.peers) });
/** @param {Release} release @param {string} dir */
function unpack(release, dir = `node_modules/${release.name}`) {
  const scripts = { build: 'tsc', test: 'node --test', postinstall: release.scripted ? 'node install.js' : undefined };
  const tools = Object.fromEntries(releases.slice(0, 12).map(({ name, range }) => [name, range]));
  const { name, version } = release;
  const prose = { description: 'A package. '.repeat(8), keywords: name.split('-'), repository: url(release), license: 'MIT' };
  write(`${dir}/package.json`, { name, version, ...prose, main: 'index.js', scripts, ...facts(release), devDependencies: tools });
}
/** @param {string} title @param {Release[]} list @param {(release: Release) => string} line @param {string} indent */
const section = (title, list, line, indent) =>
  list.length ? `${indent}${title}:\n${list.map((each) => `${indent}  ${line(each)}\n`).join('')}` : '';

const root = { name: 'project', dependencies: ranges(direct) };
/** @type {Record<string, () => void>} */
const writers = {
  npm() {
    const entries = releases.map((release) => [
      `node_modules/${release.name}`,
      { version: release.version, resolved: url(release), integrity: integrity(release), license: 'MIT',
        hasInstallScript: release.scripted || undefined, ...facts(release), engines: { node: '>=18' } },
    ]);
    const lock = { name: 'project', lockfileVersion: 3, requires: true, packages: Object.fromEntries(entries) };
    write('package-lock.json', { ...lock, packages: { '': root, ...lock.packages } });
    if (installed) write('node_modules/.package-lock.json', lock);
  },
  pnpm() {
    /** @param {Release} release */
    const reference = (release) => release.version + release.peers.map((peer) => `(${id(peer)})`).join('');
    const packages = releases.map((release) => `  '${id(release)}':\n    resolution: {integrity: ${integrity(release)}}\n` +
      `    engines: {node: '>=18'}\n${section('peerDependencies', release.peers, (each) => `'${each.name}': ${each.range}`, '    ')}`);
    const snapshots = releases.map((release) => `  '${release.name}@${reference(release)}':` +
      `\n${section('dependencies', [...release.needs, ...release.peers], (each) => `'${each.name}': ${reference(each)}`, '    ')}`.replace(/^\n$/, ' {}\n'));
    const own = section('dependencies', direct, (each) => `'${each.name}':\n        specifier: ${each.range}\n        version: ${each.version}`, '    ');
    const lock = `lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n${own}\npackages:\n\n${packages.join('\n')}\nsnapshots:\n\n${snapshots.join('\n')}`;
    write('pnpm-lock.yaml', lock);
    if (!installed) return;
    /** @param {Release} release */
    const modules = (release) => `node_modules/.pnpm/${id(release).replace('/', '+')}/node_modules`;
    /** @param {string} dir @param {Release} release */
    const link = (dir, release) => {
      const place = `${dir}/${release.name}`;
      fs.mkdirSync(path.dirname(place), { recursive: true });
      fs.symlinkSync(path.relative(path.dirname(place), `${modules(release)}/${release.name}`), place);
    };
    for (const release of releases) {
      unpack(release, `${modules(release)}/${release.name}`);
      [...release.needs, ...release.peers].forEach((each) => link(modules(release), each));
      link(direct.includes(release) ? 'node_modules' : 'node_modules/.pnpm/node_modules', release);
    }
    write('node_modules/.pnpm/lock.yaml', lock);
    write('node_modules/.modules.yaml', { nodeLinker: 'isolated', virtualStoreDir: '.pnpm' });
  },
  yarn1() {
    const entries = releases.map((release) => `"${release.name}@${release.range}":\n  version "${release.version}"\n` +
      `  resolved "${url(release)}#${digest(id(release), 'hex').slice(0, 40)}"\n  integrity ${integrity(release)}\n` +
      section('dependencies', release.needs, (each) => `"${each.name}" "${each.range}"`, '  '));
    write('yarn.lock', `# yarn lockfile v1\n\n\n${entries.join('\n')}`);
    const lockfileEntries = Object.fromEntries(releases.map((each) => [`${each.name}@${each.range}`, url(each)]));
    if (installed) write('node_modules/.yarn-integrity', { flags: [], lockfileEntries });
  },
  yarn4() {
    const entries = releases.map((release) => `"${release.name}@npm:${release.range}":\n  version: ${release.version}\n` +
      `  resolution: "${release.name}@npm:${release.version}"\n` +
      section('dependencies', release.needs, (each) => `"${each.name}": "npm:${each.range}"`, '  ') +
      section('peerDependencies', release.peers, (each) => `"${each.name}": ${each.range}`, '  ') +
      `  checksum: 10c0/${digest(id(release), 'hex')}\n  languageName: node\n  linkType: hard\n`);
    write('yarn.lock', `__metadata:\n  version: 8\n  cacheKey: 10c0\n\n${entries.join('\n')}`);
    write('.yarnrc.yml', 'nodeLinker: node-modules\nenableScripts: true\n');
    const places = releases.map(({ name, version }) => `"${name}@npm:${version}":\n  locations:\n    - "node_modules/${name}"\n`);
    if (installed) write('node_modules/.yarn-state.yml', places.join('\n'));
  },
  bun() {
    const entries = releases.map((release) => `    "${release.name}": ${JSON.stringify([id(release), '', facts(release), integrity(release)])},\n`);
    write('bun.lock', `{\n  "lockfileVersion": 1,\n  "workspaces": {\n    "": ${JSON.stringify(root)},\n  },\n  "packages": {\n${entries.join('\n')}  }\n}\n`);
  },
};

const versions = { npm: 'npm@11.0.0', pnpm: 'pnpm@9.15.0', yarn1: 'yarn@1.22.22', yarn4: 'yarn@4.5.0', bun: 'bun@1.3.0' };
const trustedDependencies = manager === 'bun' ? direct.map(({ name }) => name) : undefined;
write('package.json', { ...root, packageManager: Reflect.get(versions, manager), trustedDependencies });
writers[manager]();
if (installed && manager !== 'pnpm') releases.forEach((release) => unpack(release));
