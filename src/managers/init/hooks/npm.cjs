#!/bin/sh
':' //; shell=$(NODE_OPTIONS= "$npm_node_execpath" "$0" --choose "$NODE_OPTIONS") && eval "exec $shell \"\$@\""; exit
// Written by `stockade init`, which also updates it. Commit it, executable.
// .npmrc makes this file the shell of every script. It passes over those of dependencies, and has Stockade build them
// in a jail once npm has laid out the tree. The line above asks the code below which shell is to get the script.

const { fs, os, path, root, unconfined, stop, readText, readJson, isDenied, searchPath, requireStockade, run } = require('./common.cjs')

const HOOK = path.basename(__filename)
const SKIP = ['/bin/sh', '-c', ':']
// The events of a package in an install; the root's for a change to the tree; and the root's at the end.
const PACKAGE_EVENTS = ['preinstall', 'prepare', 'install', 'postinstall']
const CHANGE_EVENTS = ['predependencies', 'dependencies', 'postdependencies']
const LAST_EVENTS = ['install', 'postinstall', 'prepublish', 'preprepare', 'prepare', 'postprepare']
// The commands that install nothing in the project.
const OTHER_COMMANDS = /^(run|run-script|test|start|stop|restart|pack|publish|stage|version|diff|explore|exec|init)$/
// The workspaces and linked directories whose scripts wait for the dependencies.
const WAITING = path.join(root, 'node_modules', '.stockade-waiting')

const { npm_lifecycle_event: event = '', npm_command: command = '', npm_config_local_prefix: prefix = root } = process.env
const place = path.relative(prefix, process.cwd())

/** @returns {string[]} the shell that npm would have taken without this file */
function usualShell() {
  const files = [process.env.npm_config_userconfig ?? path.join(os.homedir(), '.npmrc'), path.join(prefix, '.npmrc')]
  const settings = files.flatMap((file) => [...readText(file).matchAll(/^\s*script-shell\s*=\s*["']?([^"';#\r\n]+)/gm)])
  const shell = settings.map(([, value]) => value.trim()).findLast((value) => !value.endsWith(HOOK))
  return [shell?.replace(/\$\{(\w+)\??\}/g, (_, name) => process.env[name] ?? '') ?? '/bin/sh']
}

/** @param {string[]} names @returns {string | undefined} the first of those scripts that the package here has */
function firstScript(names, dir = '.') {
  const { scripts = {} } = readJson(path.join(dir, 'package.json'))
  return names.find((name) => scripts[name])
}

/** Stockade runs none of the project's own scripts while the variables say that npm is running them.
 * @param {string[]} places to build again, own scripts included; with none, the dependencies that are due */
function build(places = []) {
  const flags = process.env.STOCKADE_FLAGS?.split(' ').filter(Boolean) ?? []
  const env = {
    ...process.env,
    PATH: searchPath().join(path.delimiter),
    NODE_OPTIONS: process.argv[3] || undefined,
    INIT_CWD: root,
    npm_config_script_shell: undefined,
    npm_lifecycle_event: places.length ? undefined : event,
  }
  const words = places.length ? ['--force', ...places] : []
  const status = run([requireStockade(), 'build', ...flags, ...words], { cwd: root, env, stdio: [0, 2, 2] })
  if (status) process.exit(status)
}

/** After a failure npm keeps the tree, so a second `npm install NAME` would find no change, and run no script. An extra
 * package gives it one to remove. Each workspace gets its own: a command for one overlooks the root's.
 * @param {number} status @returns {void} */
function keepUnfinished(status) {
  if (!status) return
  const places = Object.keys(readJson(path.join(root, 'node_modules', '.package-lock.json')).packages ?? {})
  const isWorkspace = (/** @type {string} */ each) =>
    !/(^|\/)(node_modules|\.\.)(\/|$)/.test(each) && fs.existsSync(path.join(root, each, HOOK))
  for (const each of ['.', ...places.filter(isWorkspace)]) {
    const dir = path.join(root, each, 'node_modules', 'stockade-unfinished')
    fs.mkdirSync(dir, { recursive: true })
    fs.writeFileSync(path.join(dir, 'package.json'), '{"name": "stockade-unfinished", "version": "0.0.0"}\n')
  }
}

function finishInstall() {
  process.on('exit', keepUnfinished)
  build()
  const waiting = [...new Set(readText(WAITING).split('\n'))].filter((each) => each && fs.existsSync(each))
  if (waiting.length) build(waiting)
  fs.rmSync(WAITING, { force: true })
}

/** @returns {string[]} */
function chooseForRoot() {
  // npm 12 runs `preinstall` before it fetches.
  const isEarly = parseInt(process.env.npm_config_npm_version ?? '') >= 12
  const last = isEarly ? LAST_EVENTS : ['preinstall', ...LAST_EVENTS]
  if (event === firstScript(CHANGE_EVENTS) || event === firstScript(last)) finishInstall()
  if (process.env.npm_lifecycle_script === `node ${HOOK}`) return SKIP
  const isFree = readJson(path.join(root, 'stockade.json')).project?.unconfined
  return isFree ? usualShell() : [requireStockade(), 'exec', '--', ...usualShell()]
}

/** @param {boolean} isInstalled @returns {string[]} */
function chooseForPackage(isInstalled) {
  requireStockade()
  if (command === 'rebuild') {
    if (event === (firstScript(['preinstall', 'install', 'postinstall', 'prepare']) ?? event)) build([place])
    return SKIP
  }
  if (!firstScript(CHANGE_EVENTS, root)) stop('package.json has lost the script that builds the dependencies. Run: stockade init')
  if (!isInstalled) fs.appendFileSync(WAITING, `${place}\n`)
  return SKIP
}

/** @returns {string[]} the command that is to get `-c SCRIPT` */
function choose() {
  if (![...PACKAGE_EVENTS, ...CHANGE_EVENTS, ...LAST_EVENTS].includes(event)) return usualShell()
  const isInstalled = place.split(path.sep).includes('node_modules')
  const isOurs = fs.realpathSync(prefix) === root
  if (unconfined)
    return (isInstalled || place.startsWith('..')) && isDenied('.', process.env.npm_package_name, process.env.npm_package_version) ? SKIP : usualShell()

  const cache = path.resolve(process.env.npm_config_cache ?? path.join(os.homedir(), '.npm'))
  const isCached = fs.existsSync(cache) && process.cwd().startsWith(fs.realpathSync(cache) + path.sep)
  if (process.env._PACOTE_NO_PREPARE_ || isCached || (isInstalled && isOurs && (place.startsWith('..') || OTHER_COMMANDS.test(command))))
    stop(`A plain npm cannot confine the scripts of a git dependency, or of a package outside the project.
Use \`stockade install\`, or Stockade's shims: stockade shims install`)
  if (!isOurs) return readText(path.join(prefix, '.npmrc')).includes(HOOK) ? [path.join(prefix, HOOK)] : usualShell()
  if (OTHER_COMMANDS.test(command)) return usualShell()
  if (!/npm-cli\.js$|[\\/]npm$/.test(process.env.npm_execpath ?? '')) stop('`stockade init` has set this project up for npm only.')
  return place ? chooseForPackage(isInstalled) : chooseForRoot()
}

if (process.argv[2] === '--choose') {
  fs.writeSync(1, choose().map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' '))
} else if (!unconfined && !process.env._PACOTE_NO_PREPARE_ && !OTHER_COMMANDS.test(command)) {
  // npm runs this file as a script only if something has overridden .npmrc.
  process.on('exit', keepUnfinished)
  stop(`script-shell is not ${HOOK}, so Stockade cannot confine the dependencies' install scripts.`)
}
