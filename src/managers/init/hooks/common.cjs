// The part that all hooks share. mk/init.mk puts what lies between the two marks in place of the line that requires it.
'use strict'

// BEGIN
const children = require('node:child_process')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')

const root = __dirname
const unconfined = process.env.STOCKADE_UNCONFINED === '1'

/** @param {string} message @returns {never} */
function stop(message) {
  fs.writeSync(2, `\n${message}\nTo run them unconfined instead, set STOCKADE_UNCONFINED=1.\n\n`)
  process.exit(1)
}

/** @param {string} file @returns {string} empty if there is no such file */
function readText(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : ''
}

/** @param {string} file @returns {any} */
function readJson(file) {
  return JSON.parse(readText(file) || '{}')
}

/** What any policy denies or blocks. No `versions` stands for all, and so does a range that is more than a list of them.
 * @returns {{name: string, versions?: string[]}[]} */
function listDenied() {
  const settings = process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config')
  return [path.join(root, 'stockade.json'), path.join(settings, 'stockade', 'policy.json'), '/etc/stockade/policy.json']
    .flatMap((file) => Object.entries(readJson(file).packages ?? {}))
    .filter(([, entry]) => entry.deny === 'scripts' || entry.block)
    .map(([key]) => {
      const [name, range = ''] = key.split(/(?!^)@/)
      const versions = range.split('||').map((version) => version.trim())
      return versions.every((version) => /^\d+\.\d+\.\d+(-[\w.-]+)?$/.test(version)) ? { name, versions } : { name }
    })
}

/** @param {(string | undefined)[]} names a package's own, and its aliases @param {string} [version] @returns {boolean} */
function isDeniedRelease(names, version) {
  const bare = /^\d+\.\d+\.\d+[^+]*/.exec(version ?? '')?.[0]
  return listDenied().some(({ name, versions }) => names.includes(name) && (!versions || !bare || versions.includes(bare)))
}

/** @param {string} dir @param {string | undefined} name @param {string} [version] @returns {boolean} by its own name, or that of its directory */
function isDenied(dir, name, version) {
  const alias = /\/node_modules\/((@[^/]+\/)?[^/]+)$/.exec(`/${path.relative(root, dir).replaceAll('\\', '/')}`)?.[1]
  return isDeniedRelease([name, alias], version)
}

/** @returns {string[]} PATH, less the directories in which a package can put a program */
function searchPath() {
  const dirs = (process.env.PATH ?? '').split(path.delimiter)
  return dirs.filter((dir) => path.isAbsolute(dir) && !/[\\/](node_modules[\\/]\.bin|xfs-[0-9a-f]+)[\\/]?$/.test(dir))
}

/** @param {string} name @returns {string | undefined} */
function findProgram(name) {
  return searchPath()
    .map((dir) => path.join(dir, name))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile())
}

/** @returns {string} */
function requireStockade() {
  return (
    findProgram('stockade') ??
    stop(`This project runs its dependencies' install scripts in a jail, with Stockade, and \`stockade\` is not in PATH.
To get it, on Linux or macOS: install the .deb, the static binary or the npm package of a Stockade release (its docs/install.md).`)
  )
}

/** @param {string[]} command @param {children.SpawnSyncOptions} options @returns {number} its exit code */
function run([program, ...args], options) {
  // A terminal sends this to the command too, which decides what comes of it.
  process.on('SIGINT', () => {})
  const { status, signal, error } = children.spawnSync(program, args, { stdio: 'inherit', ...options })
  if (error) throw error
  return status ?? 128 + os.constants.signals[signal ?? 'SIGKILL']
}

/** @param {string[]} args @param {string[]} flags those with which the manager runs no script
 * @returns {boolean} whether Stockade started this command, or it has one of the flags and nothing to undo that */
function needsNoHook(args, flags) {
  const words = args.join('\0').replaceAll('--mode\0', '--mode=').split('\0')
  const isUndone = words.some((word) => /^(--no-(ignore|dry|lockfile-only).*|(.*=)?false|--mode=build)$/.test(word))
  // Stockade sets the two together. The first alone is left over from some other command.
  const isFetch = process.env.STOCKADE_FETCH === '1' && process.env.npm_config_ignore_scripts === 'true'
  return isFetch || (words.some((word) => flags.includes(word)) && !isUndone)
}

/** @param {string[]} args @returns {boolean} whether Stockade has had this command, and passed it back as harmless */
function cameBack(args) {
  return process.env.STOCKADE_HANDED === JSON.stringify([root, args])
}

/** As a manager's shim, Stockade runs that manager with scripts off, and then builds what it laid out.
 * @param {string} manager @param {string[]} args @param {children.SpawnSyncOptions} options @returns {number} */
function handOver(manager, args, options = {}) {
  const env = { ...process.env, ...options.env, STOCKADE_SHIM: manager, STOCKADE_HANDED: JSON.stringify([root, args]) }
  return run([requireStockade(), ...args], { ...options, env })
}

/** For a manager that runs in this process: changes each child that it is about to start.
 * @param {(call: {cwd?: string, envPairs: string[]}) => object} edit gives the members to replace @returns {void} */
function editChildren(edit) {
  const { prototype } = /** @type {any} */ (children.ChildProcess)
  const { spawn } = prototype
  prototype.spawn = function (/** @type {any} */ call) {
    return spawn.call(this, { ...call, ...edit(call) })
  }
}

/** @returns {void} */
function skipDeniedScripts() {
  editChildren(({ cwd = '.', envPairs }) => {
    const value = (/** @type {string} */ name) => envPairs.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1)
    const installs = /^(pre|post)?install$/.test(value('npm_lifecycle_event') ?? '')
    return installs && isDenied(cwd, value('npm_package_name'), value('npm_package_version')) ? { file: process.execPath, args: ['node', '-e', '0'], cwd: root } : {}
  })
}

/** For a manager that starts its hook as a child. @returns {string[]} */
function parentArguments() {
  if (process.platform === 'linux') return readText(`/proc/${process.ppid}/cmdline`).split('\0').slice(1, -1)
  const ask =
    process.platform === 'win32'
      ? `powershell -NoProfile -Command "(Get-CimInstance Win32_Process -Filter ProcessId=${process.ppid}).CommandLine"`
      : `/bin/ps -o args= -p ${process.ppid}`
  const words = children.execSync(ask, { encoding: 'utf8' }).match(/"[^"]*"|\S+/g) ?? []
  return words.slice(1).map((word) => word.replaceAll('"', ''))
}
// END

module.exports = {
  children, fs, os, path, root, unconfined, stop, readText, readJson, listDenied, isDeniedRelease, isDenied, searchPath, findProgram,
  requireStockade, run, needsNoHook, cameBack, handOver, editChildren, skipDeniedScripts, parentArguments,
}
