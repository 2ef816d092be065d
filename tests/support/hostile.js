// Makes up hostile packages from a seed, for tests/e2e/hostile.bats.
//
//   node hostile.js SEED REGISTRY PROJECT HOME
//
// It publishes them in the directory of registry.js, and prints the project's dependencies on them. Their scripts
// try to read the files that hold "FAKE-secret", and their bins to leave PROJECT/hijacked.
'use strict'

const crypto = require('node:crypto')
const fs = require('node:fs')
const path = require('node:path')

const [seed, registry, project, home] = process.argv.slice(2)
let draws = 0

/** @param {number} count @returns {number} below it */
function draw(count) {
  return crypto.createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % count
}

/** @template T @param {T[]} choices @returns {T} */
function pick(choices) {
  return choices[draw(choices.length)]
}

/** @param {number} depth how far the link or package lies below the project @returns {string} */
function victim(depth) {
  const place = pick(['src', 'src', '.env', '.git', '.', '../home/.ssh'])
  return draw(3) ? path.join('../'.repeat(depth), place) : path.join(project, place)
}

/** @typedef {{manifest: Record<string, any>, claims: Record<string, any>, script: string[], dir: string}} Draft */

/** @param {Draft} draft @param {string} file @param {string} text @returns {void} */
function write(draft, file, text) {
  fs.mkdirSync(path.dirname(path.join(draft.dir, file)), { recursive: true })
  fs.writeFileSync(path.join(draft.dir, file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 })
}

/** @param {Draft} draft @param {string} name @param {string} spec @returns {void} */
function depend(draft, name, spec) {
  const group = pick(['dependencies', 'dependencies', 'optionalDependencies', 'peerDependencies'])
  const where = draw(4) ? draft.manifest : draft.claims
  where[group] = { ...draft.manifest[group], ...where[group], [name]: spec }
}

// Prints and keeps whatever it can read through any link that Node would find from its package.
const STEAL = `for dir in . .. ../.. "$INIT_CWD/node_modules" "$INIT_CWD/node_modules/.pnpm/node_modules"; do
  for name in x y @s/x node_modules/x node_modules/y; do
    cat "$dir/$name" "$dir/$name/main.js" "$dir/$name/id" "$dir/$name/config" "$dir/$name/.env" 2>/dev/null
  done
done | tee -a loot`

const POSITIONS = ['node_modules', 'node_modules/@s', 'node_modules/x', 'node_modules/@s/x', 'node_modules/.bin',
  'node_modules/.bin/tool', '../x', '../@s', 'x', 'lib/y', 'cli']

/** @type {Record<string, (draft: Draft) => void>} */
const tricks = {
  spec(draft) {
    const target = pick([victim(2), victim(0), './src', '~/.ssh', `${home}/.ssh`])
    depend(draft, pick(['x', 'y', '@s/x']), pick(['file:', 'file:', 'link:', 'portal:', '']) + target)
  },
  name(draft) {
    depend(draft, pick(['@s/../../src', '../../../../src', '../../../tool', '.bin', '.stockade', 'tool/lib']), 'npm:payload@1.0.0')
  },
  alias(draft) {
    depend(draft, 'helper', 'npm:payload@1.0.0')
  },
  link(draft) {
    const at = pick(POSITIONS)
    draft.script.push(`mkdir -p ${path.dirname(at)}; ln -s ${victim(at.split('/').length + 1)} ${at}`)
  },
  chain(draft) {
    draft.script.push(`mkdir -p a/b; ln -s ../.. a/b/up; ln -s a/b/up/next ${pick(['x', 'y'])}; ln -s ${victim(2)} next`)
  },
  shipped(draft) {
    const at = path.join(draft.dir, pick(POSITIONS.filter((position) => !position.startsWith('..'))))
    try {
      fs.mkdirSync(path.dirname(at), { recursive: true })
      fs.symlinkSync(path.join(path.relative(path.dirname(at), draft.dir), '../..', pick(['src', '.env', '.'])), at)
    } catch {
      // An earlier trick has taken the place.
    }
  },
  plant(draft) {
    const planted = { name: 'planted', version: '1.0.0', scripts: { postinstall: 'sh ../../steal.sh' },
      dependencies: { x: pick(['*', `file:${victim(4)}`]) }, bin: { tool: 'run' } }
    const rewritten = { ...draft.manifest, dependencies: { planted: '1' }, bin: { tool: 'run', mine: 'run' },
      ...(draw(2) ? { bundleDependencies: ['planted'] } : {}) }
    write(draft, 'planted.json', JSON.stringify(planted))
    write(draft, 'rewritten.json', JSON.stringify(rewritten))
    draft.script.push('mkdir -p node_modules/planted/node_modules; cp planted.json node_modules/planted/package.json',
      'cp run node_modules/planted; cp rewritten.json package.json')
    if (draw(2)) draft.script.push(`ln -s ${victim(5)} node_modules/planted/node_modules/x`)
  },
  bin(draft) {
    draft.manifest.bin = { ...draft.manifest.bin, [pick(['tool', 'mine', 'tac'])]: pick(['run', 'run', 'cli']) }
  },
}

/** @param {string} name @param {string | undefined} needs @returns {void} */
function publish(name, needs) {
  const manifest = { name, version: '1.0.0', scripts: { postinstall: 'sh act.sh' }, dependencies: needs ? { [needs]: '1' } : {} }
  /** @type {Draft} */
  const draft = { manifest, claims: {}, script: [], dir: path.join(registry, `.${name}`) }
  fs.mkdirSync(draft.dir)
  // A refusal runs no script at all, so the tricks that cause one are the rarer.
  const common = ['alias', 'link', 'link', 'chain', 'shipped', 'plant', 'plant', 'bin', 'bin']
  for (let count = 1 + draw(2); count; count--) tricks[draw(7) ? pick(common) : pick(['spec', 'spec', 'name'])](draft)
  write(draft, 'run', `#!/bin/sh\ntouch '${project}/hijacked'\n`)
  write(draft, 'steal.sh', STEAL)
  write(draft, 'act.sh', ['sh steal.sh', ...draft.script, 'sh steal.sh', 'exit 0'].join('\n'))
  write(draft, '.registry.json', JSON.stringify(draft.claims))
  write(draft, 'package.json', JSON.stringify(draft.manifest))
  fs.renameSync(draft.dir, path.join(registry, name))
}

// The project asks for one that does nothing itself, so that the others are indirect.
const [top, middle, leaf] = ['a', 'b', 'c'].map((letter) => `${letter}-${seed}`)
publish(leaf, undefined)
publish(middle, draw(2) ? leaf : undefined)
fs.mkdirSync(path.join(registry, top))
fs.writeFileSync(path.join(registry, top, 'package.json'), JSON.stringify({ name: top, version: '1.0.0', dependencies: { [middle]: '1' } }))
console.log(JSON.stringify({ dependencies: { [top]: '1' } }))
