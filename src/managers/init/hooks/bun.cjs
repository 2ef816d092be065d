// Written by `stockade init`, which also updates it. Commit it.
// Bun calls this file, as its security scanner, before it installs. It has Stockade make the same install and run the
// dependencies' scripts in a jail. Bun then finds the packages in place, and runs only the project's own scripts:
// each entry of trustedDependencies starts with "stockade:", and so is no package's name.
'use strict'

const { children, fs, path, root, unconfined, stop, readText, readJson, isDeniedRelease, run, needsNoHook, cameBack, handOver, parentArguments } = require('./common.cjs')

const PREFIX = 'stockade:'

/** @returns {string[]} the root and the workspaces */
function listPackages() {
  const { workspaces = [] } = readJson(path.join(root, 'package.json'))
  const { Glob } = /** @type {any} */ (globalThis).Bun
  /** @type {string[]} */
  const patterns = ['.', ...(workspaces.packages ?? workspaces)].filter((pattern) => !pattern.startsWith('!'))
  const files = patterns.flatMap((pattern) => [...new Glob(path.posix.join(pattern, 'package.json')).scanSync(root)])
  return files.filter((file) => !file.split(path.sep).includes('node_modules')).map((file) => path.join(root, path.dirname(file)))
}

/** @param {string[]} args @param {string} cwd @param {string[]} entries @returns {number} */
function installUnconfined(args, cwd, entries) {
  const bun = process.execPath
  const status = run([bun, ...args, '--ignore-scripts'], { cwd })
  if (status) return status
  const ask = (/** @type {string} */ word) =>
    children.execFileSync(bun, ['pm', word], { cwd: root, encoding: 'utf8', env: { ...process.env, NO_COLOR: '1' } })
  const trusted = entries.includes('*') ? ask('default-trusted').split(/\s+/) : entries
  const waiting = [...ask('untrusted').replaceAll('\\', '/').matchAll(/node_modules\/((?:@[^/]+\/)?[^/ ]+) @(\S*)/g)]
  // Bun trusts by name, so one denied version holds back the others.
  const denied = waiting.filter(([, name, version]) => isDeniedRelease([name], version)).map(([, name]) => name)
  const names = waiting.map(([, name]) => name).filter((name) => trusted.includes(name) && !denied.includes(name))
  // `bun pm trust` would leave them trusted.
  const files = ['package.json', 'bun.lock'].map((name) => path.join(root, name)).filter(readText)
  const saved = files.map((file) => fs.readFileSync(file))
  process.on('exit', () => files.forEach((file, i) => fs.writeFileSync(file, saved[i])))
  return names.length ? run([bun, 'pm', 'trust', ...names], { cwd: root }) : 0
}

/** Bun copies a dependency on a directory afresh in every install, over what Stockade has built.
 * @param {string[]} packages @param {string[]} trusted @returns {string | undefined} the name of one that is to be built */
function findUndone(packages, trusted) {
  for (const dir of packages) {
    const { dependencies, devDependencies, optionalDependencies } = readJson(path.join(dir, 'package.json'))
    for (const [name, spec] of Object.entries({ ...dependencies, ...devDependencies, ...optionalDependencies })) {
      const source = /^(file:|\.|\/)/.test(spec) ? path.resolve(dir, spec.replace(/^file:/, '')) : dir
      const { scripts = {}, version } = packages.includes(source) ? {} : readJson(path.join(source, 'package.json'))
      const isWanted = (trusted.includes('*') || trusted.includes(name)) && !isDeniedRelease([name], version)
      if (isWanted && (scripts.preinstall || scripts.install || scripts.postinstall)) return name
    }
  }
  return undefined
}

/** @param {string[]} args @returns {number} */
function install(args) {
  const packages = listPackages()
  /** @type {string[]} */
  const entries = packages.flatMap((dir) => readJson(path.join(dir, 'package.json')).trustedDependencies ?? [])
  const isTrusting = !entries.length || entries.some((entry) => !entry.startsWith(PREFIX)) || args.includes('--trust')
  if (isTrusting && !unconfined)
    stop("Bun would run dependencies' install scripts itself. List them in trustedDependencies, then run: stockade init")
  if (args.some((word) => /^(-[^-cF]*f.*|--force|--no-verify)$/.test(word)))
    stop("With that flag Bun would undo the dependencies' install scripts. Use `stockade install`, or remove node_modules.")

  // Bun has left the directory that the command was typed in.
  const typedIn = fs.existsSync(process.env.PWD ?? '') ? fs.realpathSync(String(process.env.PWD)) : root
  const isNamed = args.some((word) => /^--cwd(=|$)/.test(word))
  const cwd = isNamed || (typedIn + path.sep).startsWith(root + path.sep) ? typedIn : root
  const trusted = entries.map((entry) => entry.replace(PREFIX, ''))
  if (unconfined) return installUnconfined(args, cwd, trusted)
  // With these two, Stockade leaves the project's own scripts to Bun.
  const status = handOver('bun', args, { cwd, env: { npm_lifecycle_event: 'install', INIT_CWD: root } })
  const undone = status ? undefined : findUndone(packages, trusted)
  if (undone) stop(`Bun would undo the install scripts of ${JSON.stringify(undone)}, a directory. Use \`stockade install\`, or the shims.`)
  return status
}

exports.scanner = {
  version: '1',
  async scan() {
    const args = parentArguments()
    const isScan = args[0] === 'pm' || args[0] === 'audit'
    const status = isScan || needsNoHook(args, ['--ignore-scripts', '--lockfile-only', '--dry-run']) || cameBack(args) ? 0 : install(args)
    if (status) process.exit(status)
    return []
  },
}
