// Loaded into npm, pnpm and Yarn while they fetch, to close what their flags for "no scripts" leave open.
// docs/package-managers.md lists those ways. mk/npm.mk builds this file into Stockade.
import children from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

// fetch.c knows these statuses.
const PREPARES_GIT = 86
const NAME_IS_PATH = 87

const { spawn } = children
/** @param {[string, string[], children.SpawnOptions]} call @returns {children.ChildProcess} */
function restrainedSpawn(...call) {
  const env = call[2]?.env ?? {}
  // Yarn 4 is about to pack a repository, with that repository's own Yarn, plugins and scripts.
  if (env.BERRY_BIN_FOLDER) process.exit(PREPARES_GIT)
  // A lifecycle script; or a second npm in a repository's clone, which would obey the clone's .npmrc.
  if (env.npm_lifecycle_event || env._PACOTE_NO_PREPARE_) return spawn('/bin/true', [], call[2])
  return spawn(...call)
}

const { mkdir } = fs
/** @param {Parameters<typeof mkdir>} call @returns {void} */
function restrainedMkdir(...call) {
  // Yarn 1 is about to install in a repository's clone, with the clone's settings.
  if (/\.[0-9a-f]{40}\.prepare$/.test(String(call[0]))) process.exit(PREPARES_GIT)
  mkdir(...call)
}

/** @param {string} name @returns {never} */
function refuseName(name) {
  fs.writeSync(2, `A package asks for a dependency named ${JSON.stringify(name)}.\n`)
  process.exit(NAME_IS_PATH)
}

/** @type {Set<string>} */
const copies = new Set()
const { join } = path
/** @param {string[]} parts @returns {string} */
function restrainedJoin(...parts) {
  // pnpm 9 is about to link or unpack a dependency by its name, whatever that is. It joins paths of its own too.
  if (parts.length === 2 && /(^|\/)\.\.(\/|$)/.test(parts[1]) && parts[0].endsWith('/node_modules')) {
    const callers = String(new Error().stack).split('\n').slice(2, 5)
    if (callers.some((caller) => /\b(symlinkDependency(Sync)?|fetchDeps) /.test(caller))) refuseName(parts[1])
  }
  // Yarn 1 is about to unpack a package in its cache.
  const [cache, entry, modules, name] = parts
  if (parts.length === 4 && modules === 'node_modules' && /\/v6$/.test(cache)) {
    if (!/^(@[^./][^/]*\/)?[^.@/][^/]*$/.test(name) || /(^|\/)node_modules$/.test(name)) refuseName(name)
    // Its copy of a directory is never used again, and may be of one that Stockade is about to refuse.
    if (/-[0-9a-f]{12}-\d{13}$/.test(entry)) copies.add(join(cache, entry))
  }
  return join(...parts)
}

const program = path.basename(process.argv[1] ?? '')
if (!program.startsWith('pnpm')) {
  Object.assign(children, { spawn: restrainedSpawn })
  Object.assign(fs, { mkdir: restrainedMkdir })
}
if (!program.startsWith('npm')) Object.assign(path, { join: restrainedJoin })
process.on('worker', (worker) => worker.on('exit', (status) => status === NAME_IS_PATH && process.exit(status)))
process.on('exit', () => copies.forEach((copy) => fs.rmSync(copy, { recursive: true, force: true })))
