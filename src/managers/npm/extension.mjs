// Loaded into npm while it fetches, so that the project's .npm-extension file runs and no package's does.
// Under --ignore-scripts npm leaves out the project's, and still runs that of a repository that it packs.
// mk/npm_extension.mk builds this file into Stockade.
import fs from 'node:fs'
import Module from 'node:module'

/** @typedef {{flatten: (key: string, settings: object, options: {ignoreExtension?: boolean}) => void}} Setting */
/** @typedef {{root: string, load: () => Promise<void>}} Extension */

// The directory whose extension is to run, or "". extension.c sets it.
const trusted = process.env.STOCKADE_EXTENSION_ROOT
let parted = false
let guarded = false

/** @param {Setting} ignoreScripts @returns {void} */
function part(ignoreScripts) {
  const { flatten } = ignoreScripts
  ignoreScripts.flatten = (key, settings, options) => {
    const { ignoreExtension } = options
    flatten(key, settings, options)
    options.ignoreExtension = ignoreExtension
  }
  parted = true
}

/** @param {Extension | undefined} prototype @returns {void} */
function guard(prototype) {
  if (typeof prototype?.load !== 'function' || (trusted && !parted)) {
    fs.writeSync(2, 'Stockade cannot control which .npm-extension file this npm runs. Update Stockade, or use npm 12.\n')
    process.exit(1)
  }
  const { load } = prototype
  prototype.load = async function () {
    if (trusted && this.root === trusted) await load.call(this)
  }
  guarded = true
}

const { require } = Module.prototype
/** @this {Module} @param {string} id @returns {any} */
function watchedRequire(id) {
  const loaded = require.call(this, id)
  if (trusted && !parted && /definitions(\.js)?$/.test(id) && loaded?.['ignore-scripts']?.flatten) {
    part(loaded['ignore-scripts'])
  }
  if (!guarded && /\/npm-extension(\.js)?$/.test(id)) guard(loaded?.prototype)
  return loaded
}
Object.assign(Module.prototype, { require: watchedRequire })
