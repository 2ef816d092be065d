// Loaded into npm, pnpm and Yarn while they fetch, to close what their flags for "no scripts" leave open.
// docs/package-managers.md lists those ways. mk/managers.mk builds this file into Stockade.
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
  if (env.npm_lifecycle_event || env._PACOTE_NO_PREPARE_) return spawn(process.platform === 'darwin' ? '/usr/bin/true' : '/bin/true', [], call[2])
  return spawn(...call)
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

/** Calls back with each object that gets a property of this name, which is how Yarn 1's own are reached.
 * @param {string} name @param {(object: any) => void} found @returns {void} */
function onProperty(name, found) {
  /** @this {object} @param {unknown} value */
  function set(value) {
    Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true })
    found(this)
  }
  Object.defineProperty(Object.prototype, name, { set, configurable: true })
}

// Yarn 1 would install in a repository that has `prepare`, with the repository's settings. It takes the files as
// they are instead, and since those are not the package, it keeps them out of its cache and its offline mirror.
/** @type {Map<string, string>} from where Yarn would unpack a repository to where it does */
const diverted = new Map()
/** @type {Map<string, any>} the fetchers of those that are left unprepared, by where they unpack */
const unprepared = new Map()

/** @param {any} config @returns {void} */
function divertRepositories(config) {
  if (!config.generateModuleCachePath) return
  const copy = process.env.STOCKADE_YARN_COPY
  if (copy) fs.copyFileSync(String(/\(([^()]+):\d+:\d+\)/.exec(String(new Error().stack).split('new Config')[1])?.[1]), copy)
  const { generateModuleCachePath } = config
  config.generateModuleCachePath = (/** @type {any} */ reference) => {
    const shared = generateModuleCachePath.call(config, reference)
    if (reference.remote?.type === 'git' && !diverted.has(shared) && !fs.existsSync(join(shared, '.yarn-metadata.json'))) {
      const dir = fs.mkdtempSync(join(config.tempFolder, 'stockade-'))
      copies.add(dir)
      diverted.set(shared, join(dir, 'node_modules', reference.name))
    }
    return diverted.get(shared) ?? shared
  }
}

/** @param {any} fetcher @returns {void} */
function leaveUnprepared(fetcher) {
  if (!fetcher.fetchFromInstallAndPack) return
  fetcher.fetchFromInstallAndPack = (/** @type {any} */ git) => {
    if (![...diverted.values()].includes(fetcher.dest)) process.exit(PREPARES_GIT)
    unprepared.set(fetcher.dest, fetcher)
    return git.clone(fetcher.dest)
  }
}

/** @param {number} status @returns {void} */
function finishRepositories(status) {
  for (const [shared, dir] of status ? [] : diverted) {
    const fetcher = unprepared.get(dir)
    if (fetcher) {
      // Only the lockfile tells Stockade that the package is from git.
      const lockfile = join(fetcher.config.lockfileFolder, 'yarn.lock')
      if (fs.existsSync(lockfile) && fs.readFileSync(lockfile, 'utf8').includes(`#${fetcher.hash}`)) continue
      fs.writeSync(2, 'A git dependency is prepared only if it is in yarn.lock. Let Yarn write that file.\n')
      process.exitCode = 1
    } else if (fs.existsSync(join(dir, '.yarn-metadata.json')) && !fs.existsSync(shared)) {
      fs.mkdirSync(path.dirname(shared), { recursive: true })
      fs.renameSync(dir, shared)
    }
  }
}

/** For block/trial.c. Yarn 1 has no flag with which it only writes its lockfile, so it ends once it has resolved.
 * @param {any} install @returns {void} */
function endAfterResolving(install) {
  if (!install.saveLockfileAndIntegrity) return
  install.flags.audit = install.config.pruneOfflineMirror = false
  install.integrityChecker.save = async () => {}
  install.bailout = async (/** @type {any[]} */ ...resolved) => {
    await install.saveLockfileAndIntegrity(...resolved)
    process.exit(0)
  }
}

const { mkdir } = fs
/** @param {Parameters<typeof mkdir>} call @returns {void} */
function restrainedMkdir(...call) {
  // A Yarn 1 that the above does not reach is about to install in a repository's clone.
  if (/\.[0-9a-f]{40}\.prepare$/.test(String(call[0]))) process.exit(PREPARES_GIT)
  mkdir(...call)
}

// npx counts as npm, and pnpx, pnx and pn as pnpm.
const program = path.basename(process.argv[1] ?? '').replace(/^npx/, 'npm').replace(/^pn(p?x|$)/, 'pnpm')
if (!program.startsWith('pnpm')) {
  Object.assign(children, { spawn: restrainedSpawn })
  Object.assign(fs, { mkdir: restrainedMkdir })
}
if (!program.startsWith('npm')) Object.assign(path, { join: restrainedJoin })
if (!/^p?npm/.test(program)) {
  onProperty('constraintResolver', divertRepositories)
  onProperty('packageName', leaveUnprepared)
  if (process.env.STOCKADE_RESOLVE_ONLY) onProperty('integrityChecker', endAfterResolving)
  process.on('exit', finishRepositories)
}
process.on('worker', (worker) => worker.on('exit', (status) => status === NAME_IS_PATH && process.exit(status)))
process.on('exit', () => copies.forEach((copy) => fs.rmSync(copy, { recursive: true, force: true })))
