// A plugin for Yarn 4 while it fetches. It notes each dependency as built, in the form that Yarn itself would,
// so that a later plain install does not run the scripts that Stockade is about to run in the jail. And it stops
// Yarn before it acts on a package's dependency that Stockade could only refuse once the harm was done.
// mk/npm.mk builds this file into Stockade.
'use strict'

const crypto = require('node:crypto')
const fs = require('node:fs')
const path = require('node:path')

// fetch.c knows these statuses.
const NAME_IS_PATH = 87
const COPIES_DIRECTORY = 88

/** @param {string} reference @returns {boolean} whether it is a workspace's, or a directory's that one chose */
function isProjects(reference) {
  const [, place, chooser] = /^(?:portal|link|file):(.*?)(?:#.*)?::(?:.*&)?locator=([^&]+)$/.exec(reference) ?? []
  if (!chooser) return reference.startsWith('workspace:')
  return !/\.(tgz|tar\.gz)$/.test(place) && isProjects(decodeURIComponent(chooser).replace(/^.[^@]*@/, ''))
}

/** @param {any} dependency @returns {boolean} a relative path stays in the package's archive */
function isAbsolute(dependency) {
  return /^(patch:.[^@]*@)?((file|link|portal)(:|%3A))?(\/|%2F)/i.test(dependency.range)
}

/** @param {any} dependency @param {any} declared as it was before resolutions @param {any} parent @param {any} names
 * @returns {any} the dependency */
function vet(dependency, declared, parent, names) {
  if (isProjects(parent.reference)) return dependency
  const isPath = dependency.name.startsWith('.') || dependency.name === 'node_modules'
  const isOutside = isAbsolute(dependency) && isAbsolute(declared)
  if (!isPath && !isOutside) return dependency
  fs.writeSync(2, `${names.stringifyLocator(parent)} asks for ${names.stringifyDescriptor(dependency)}.\n`)
  process.exit(isPath ? NAME_IS_PATH : COPIES_DIRECTORY)
}

/** @param {string} target @param {string} link @returns {boolean} whether it is from a tarball, and leads astray */
function isStray(target, link) {
  const [, dir, file] = /^(.*\/node_modules\/(?:@[^/]+\/)?[^./@][^/]*)\/(.+)$/.exec(link) ?? []
  // Yarn's own links stand in a node_modules, where it unpacks nothing from a tarball.
  if (!file || file.startsWith('node_modules/')) return false
  const way = path.relative(dir, path.resolve(path.dirname(link), target)).split('/')
  return file === 'node_modules' || way[0] === '..' || way.includes('node_modules')
}

// Yarn unpacks a tarball's links, then nests packages and makes bins executable through them.
const { symlink } = fs
/** @param {[string, string, ...any[]]} call @returns {void} */
function restrainedSymlink(...call) {
  if (isStray(String(call[0]), String(call[1]))) process.nextTick(call.at(-1), null)
  else Reflect.apply(symlink, fs, call)
}
Object.assign(fs, { symlink: restrainedSymlink })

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
      reduceDependency: (/** @type {any[]} */ ...[dependency, , parent, declared]) =>
        vet(dependency, declared, parent, load('@yarnpkg/core').structUtils),
      afterAllInstalled: (/** @type {any} */ project) => noteBuilt(project, load('@yarnpkg/core'), load('@yarnpkg/parsers')),
    },
  }),
}
