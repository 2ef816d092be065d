// A plugin for Yarn 4 while it fetches. It notes each dependency as built, in the form that Yarn itself would,
// so that a later plain install does not run the scripts that Stockade is about to run in the jail.
// mk/npm.mk builds this file into Stockade.
'use strict'

const crypto = require('node:crypto')
const fs = require('node:fs')
const path = require('node:path')

/** @param {string[]} parts @returns {string} */
function digest(parts) {
  return crypto.createHash('sha512').update(parts.join('')).digest('hex')
}

/** @param {string} dir @returns {boolean} whether Yarn would build the package there */
function isBuilt(dir) {
  const manifest = path.join(dir, 'package.json')
  const hasScript = fs.existsSync(manifest) && /"(pre|post)?install"\s*:/.test(fs.readFileSync(manifest, 'utf8'))
  return hasScript || fs.existsSync(path.join(dir, 'binding.gyp'))
}

/** @param {any} project @param {any} core @param {any} parsers @returns {Promise<void>} */
async function noteBuilt(project, core, parsers) {
  const stateFile = path.join(project.cwd, 'node_modules/.yarn-state.yml')
  if (!fs.existsSync(stateFile)) return
  const machine = [process.versions.node]
  /** @type {(data: string) => void} */
  const contribute = (data) => void machine.push('\0', data)
  await project.configuration.triggerHook((/** @type {any} */ hooks) => hooks.globalHashGeneration, project, contribute)

  /** @type {Map<string, string>} */
  const known = new Map()
  /** @param {string} locator @returns {string} */
  function treeDigest(locator) {
    if (!known.has(locator)) {
      known.set(locator, '<recursive>')
      const needs = [...project.storedPackages.get(locator).dependencies.values()]
      const below = needs.map((need) => treeDigest(project.storedResolutions.get(need.descriptorHash)))
      known.set(locator, digest([locator, ...below]))
    }
    return String(known.get(locator))
  }

  for (const [name, { locations }] of Object.entries(parsers.parseSyml(fs.readFileSync(stateFile, 'utf8')))) {
    const locator = core.structUtils.tryParseLocator(name, true)
    if (!locations || !project.storedPackages.has(locator?.locatorHash) || project.tryWorkspaceByLocator(locator)) continue
    if (!isBuilt(path.join(project.cwd, locations[0]))) continue
    const places = locations.map((/** @type {string} */ location) => path.join(project.cwd, location))
    project.storedBuildState.set(locator.locatorHash, digest([digest(machine), treeDigest(locator.locatorHash), ...places]))
  }
  await project.persistInstallStateFile()
}

module.exports = {
  name: 'stockade',
  factory: (/** @type {(name: string) => any} */ load) => ({
    hooks: {
      afterAllInstalled: (/** @type {any} */ project) => noteBuilt(project, load('@yarnpkg/core'), load('@yarnpkg/parsers')),
    },
  }),
}
