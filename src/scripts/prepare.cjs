// The last step for a git dependency's repository, in the jail: it packs the working directory as the project's
// manager would. prepare.c starts it, and mk/managers.mk builds it into Stockade.
'use strict'

const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { createRequire } = require('node:module')
const { execFileSync } = require('node:child_process')

/** @type {{name: string, target: string, top: string, npm: string | null}} `top` is the workspace root */
const task = JSON.parse(String(process.env.STOCKADE_TASK))
const yarn1 = path.join(__dirname, 'yarn1.cjs')
const yarn4 = path.join(__dirname, 'yarn4.cjs')
const AS_IT_IS = { YARN_IGNORE_PATH: '1', SKIP_YARN_COREPACK_CHECK: '1' }
// As root, Yarn 1 would keep these in /usr/local.
const folder = path.join(String(process.env.TMPDIR), 'yarn')
const FOR_YARN1 = { ...AS_IT_IS, YARN_CACHE_FOLDER: folder, YARN_GLOBAL_FOLDER: folder, YARN_PREFIX: folder }

/** @param {string[]} words @param {NodeJS.ProcessEnv} env @param {string} [cwd] @returns {string} its output */
function node(words, env, cwd) {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 30 }
  try {
    return String(execFileSync(process.execPath, words, { ...options, stdio: ['ignore', 'pipe', 'inherit'] }))
  } catch (/** @type {any} */ error) {
    fs.writeSync(1, error.stdout ?? String(error))
    process.exit(error.status || 1)
  }
}

/** @returns {string} a new directory */
function scratch() {
  return fs.mkdtempSync(path.join(os.tmpdir(), 'pack.'))
}

/** @returns {string} */
function npm() {
  if (!task.npm) throw new Error('There is no npm to pack with')
  return task.npm
}

/** Makes the installed package's files those of `dir`. What the manager nested in it stays.
 * @param {string} dir @returns {void} */
function install(dir) {
  for (const name of fs.readdirSync(task.target)) {
    if (name !== 'node_modules') fs.rmSync(path.join(task.target, name), { recursive: true })
  }
  fs.cpSync(dir, task.target, { recursive: true, force: false, verbatimSymlinks: true })
}

/** @param {(file: string) => string} rename @returns {Promise<void>} */
async function installListed(rename) {
  const load = createRequire(npm())
  const Arborist = load('@npmcli/arborist')
  const dir = scratch()
  const root = await new Arborist({ path: process.cwd(), ignoreExtension: true }).loadActual()
  for (const file of await createRequire(load.resolve('pacote'))('npm-packlist')(root)) {
    const copy = path.join(dir, rename(file))
    fs.mkdirSync(path.dirname(copy), { recursive: true })
    fs.writeFileSync(copy, fs.readFileSync(file), { mode: fs.statSync(file).mode & 0o100 ? 0o777 : 0o666 })
  }
  install(dir)
}

/** @returns {string | undefined} the program that the repository's .yarnrc.yml names */
function yarnPath() {
  const file = path.join(task.top, '.yarnrc.yml')
  const named = fs.existsSync(file) ? /^["']?yarnPath["']?: *["']?([^"'#\n]*[^"'#\s])/m.exec(fs.readFileSync(file, 'utf8')) : null
  return named ? path.resolve(task.top, named[1]) : undefined
}

/** @type {Record<string, () => unknown>} */
const tasks = {
  // For a `file:` dependency, of which the manager had only the package.json.
  copy() {
    for (const name of fs.readdirSync('.')) {
      if (name === 'node_modules' || task.target.startsWith(`${path.resolve(name)}/`)) continue
      fs.cpSync(name, path.join(task.target, name), { recursive: true })
    }
  },
  asNpm: () => installListed((file) => file.replace(/(^|\/)\.gitignore$/, '$1.npmignore')),
  asPnpm() {
    fs.rmSync('node_modules', { recursive: true, force: true })
    return installListed((file) => file)
  },
  asYarn1() {
    const { name, version } = JSON.parse(fs.readFileSync('package.json', 'utf8'))
    if (!name || !version) return installListed((file) => file)
    const dir = scratch()
    node([yarn1, 'pack', '--ignore-scripts', '--filename', `${dir}.tgz`], FOR_YARN1)
    execFileSync('tar', ['-xzf', `${dir}.tgz`, '-C', dir, '--strip-components=1', '--no-same-owner'])
    return install(dir)
  },
  withNpm() {
    const dir = scratch()
    node([npm(), 'pack', '--pack-destination', dir], { npm_config_loglevel: 'error' })
    fs.copyFileSync(path.join(dir, fs.readdirSync(dir)[0]), task.target)
  },
  // Yarn 4 first sets the repository to Yarn 1, and what that leaves is packed too.
  withYarn1() {
    if (!yarnPath()) {
      const isYarn3 = node([yarn4, '--version'], AS_IT_IS).startsWith('3.')
      const release = `.yarn/releases/yarn-${isYarn3 ? node([yarn1, '--version'], AS_IT_IS).trim() : 'classic'}.cjs`
      const settings = path.join(task.top, '.yarnrc.yml')
      if (fs.existsSync(settings)) node([yarn4, 'config', 'set', 'yarnPath', release], AS_IT_IS, task.top)
      else fs.writeFileSync(settings, `yarnPath: ${release}\n`)
      fs.mkdirSync(path.join(task.top, '.yarn/releases'), { recursive: true })
      fs.copyFileSync(yarn1, path.join(task.top, release))
      fs.chmodSync(path.join(task.top, release), 0o755)
    }
    fs.appendFileSync(path.join(task.top, '.npmignore'), '/.yarn\n')
    node([yarn1, 'pack', '--filename', task.target], FOR_YARN1)
  },
  // The cache and the lockfile are the work of the project's Yarn, so that stands in for the repository's own.
  withYarn4() {
    const [own, fetched, lockfile] = [yarnPath(), path.join(__dirname, 'yarn.lock'), path.join(task.top, 'yarn.lock')]
    if (own && fs.existsSync(own)) fs.copyFileSync(yarn4, own)
    if (fs.existsSync(fetched)) fs.copyFileSync(fetched, lockfile)
    else fs.appendFileSync(lockfile, '')
    node([yarn4, 'pack', '--install-if-needed', '--filename', task.target], {
      YARN_GLOBAL_FOLDER: path.join(__dirname, 'global'),
      YARN_ENABLE_MIRROR: 'true',
      YARN_COMPRESSION_LEVEL: '0',
      YARN_ENABLE_INLINE_BUILDS: 'true',
      YARN_ENABLE_TELEMETRY: 'false',
      YARN_ENABLE_IMMUTABLE_CACHE: 'false',
    })
  },
}

tasks[task.name]()
