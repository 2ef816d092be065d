// Written by `stockade init`, which also updates it. Commit it.
// pnpm loads this file as its global pnpmfile. It hands each install to Stockade, which runs the dependencies' scripts
// in a jail.
'use strict'

const { unconfined, stop, listDenied, needsNoHook, cameBack, handOver, editChildren, skipDeniedScripts, parentArguments } = require('./common.cjs')

const INSTALLS = `install i add update up upgrade remove rm uninstall un uni ci clean-install ic install-clean install-test it
  rebuild rb dedupe link ln unlink dislink prune fetch deploy patch-commit patch-remove approve-builds`.split(/\s+/)
const UNSAFE_AFTERWARDS = /^(deploy|--no-ignore-scripts|--(config\.)?ignore-?scripts=false)$/i
const UNSAFE_TWICE = /^(remove|rm|uninstall|un|uni|--force)$/

/** @param {string[]} args @returns {boolean} a word after an option may be its value, or the command */
function installs(args) {
  if (args.some((word) => /^(-g|--global|-h|--help)$/.test(word))) return false
  for (const [i, word] of args.entries()) {
    if (INSTALLS.includes(word)) return true
    const mayBeValue = /^(-[^=]*|with)$/.test(args[i - 1] ?? '') && !/^(run|exec|dlx)$/.test(word)
    if (!mayBeValue && !/^(-.*|recursive|multi|m|pm|with)$/.test(word)) return false
  }
  return false
}

/** @param {string[]} args @param {any} config @returns {any} what pnpm 12 is to go on with */
function updateConfig(args, config) {
  // A pnpmfile with hooks would be noted in the lockfile.
  const rest = { ...config, globalPnpmfile: null }
  const refusals = Object.fromEntries(listDenied().map(({ name, versions }) => [versions ? `${name}@${versions.join(' || ')}` : name, false]))
  if (unconfined) return { ...rest, allowBuilds: { ...config.allowBuilds, ...refusals } }
  // A flag outranks what this function returns. With one of these, pnpm goes through the command once more, scripts off.
  const repeats = args.some((word) => /^(-[a-z]*w[a-z]*|--workspace-root|--fail-if-no-match)$/.test(word))
  const refused = args.find((word) => UNSAFE_AFTERWARDS.test(word) || (repeats && UNSAFE_TWICE.test(word)))
  if (refused) stop(`A plain pnpm 12 cannot leave the install scripts to Stockade in this command (${refused}). Use: stockade shims install`)
  const status = handOver('pnpm', args, { stdio: ['ignore', 2, 2] })
  if (status) process.exit(status)
  // The work is done, and pnpm cannot be made to exit with 0 from here. So it is left no project to work on.
  const none = ['!**', '!{**}']
  return { ...rest, ignoreScripts: true, recursive: true, failIfNoMatch: false, ...(repeats ? {} : { filter: none, filterProd: none }) }
}

// pnpm 10 exports the setting to scripts, where a pnpm in another project would look for this file too.
editChildren(({ envPairs }) => ({ envPairs: envPairs.filter((pair) => !pair.startsWith('npm_config_global_pnpmfile=')) }))

// pnpm 12 is no Node program, and loads this file in a child.
const isChild = process.execArgv.includes('-e')
const args = isChild ? parentArguments() : process.argv.slice(2)
if (installs(args) && !needsNoHook(args, ['--ignore-scripts', '--lockfile-only']) && !cameBack(args)) {
  if (isChild) exports.hooks = { updateConfig: (/** @type {any} */ config) => updateConfig(args, config) }
  else if (unconfined) skipDeniedScripts()
  else process.exit(handOver('pnpm', args))
}
