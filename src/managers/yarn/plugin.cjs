// A plugin for Yarn 3 and 4 while they fetch. It has the tree laid out as it is with scripts on, and notes each
// dependency as built, in the form that Yarn itself would, so that a later plain install does not run the scripts
// that Stockade is about to run in the jail. And it stops Yarn before it acts on a package's dependency that
// Stockade could only refuse once the harm was done.
// mk/managers.mk builds this file into Stockade.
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
  // Plug'n'Play builds a package again once its .ready leads nowhere.
  return file === 'node_modules' || file === '.ready' || way[0] === '..' || way.includes('node_modules')
}

// Yarn unpacks a tarball's links, then nests packages and sets modes and times through them.
const { symlink, chmod, lutimes } = fs
/** @type {Set<string>} */
const strays = new Set()
/** @param {Function} real @param {(...call: string[]) => boolean} isSkipped @returns {Function} */
function restrain(real, isSkipped) {
  return (/** @type {any[]} */ ...call) =>
    isSkipped(String(call[0]), String(call[1])) ? process.nextTick(call.at(-1), null) : Reflect.apply(real, fs, call)
}
Object.assign(fs, {
  symlink: restrain(symlink, (target, link) => isStray(target, link) && Boolean(strays.add(link))),
  chmod: restrain(chmod, (file) => strays.has(file)),
  lutimes: restrain(lutimes, (file) => strays.has(file)),
})

/** @param {string[]} parts @returns {string} */
function digest(parts) {
  return crypto.createHash('sha512').update(parts.join('')).digest('hex')
}

/** @typedef {Map<string, string[]>} Builds by the hash of a locator: the directories in which Yarn would run scripts */

/** @param {any} result an installer's, for one package @returns {boolean} Yarn 4 has a request, and 3 a directive */
function isDue(result) {
  return result.buildRequest ? !result.buildRequest.skipped : result.buildDirective?.length > 0
}

/** @param {any} installer @param {Builds} builds @returns {any} the installer, which now adds to `builds` */
function watchInstaller(installer, builds) {
  const { installPackage, finalizeInstall } = installer
  installer.installPackage = async (/** @type {any[]} */ ...call) => {
    const result = await installPackage.apply(installer, call)
    if (isDue(result) && result.packageLocation) builds.set(call[0].locatorHash, [result.packageLocation])
    return result
  }
  installer.finalizeInstall = async () => {
    const result = await finalizeInstall.call(installer)
    for (const record of (result?.records ?? []).filter(isDue))
      builds.set((record.locator ?? record).locatorHash, record.buildLocations)
    return result
  }
  return installer
}

/** @param {any} project @param {string} locator @returns {string[]} */
function dependenciesOf(project, locator) {
  const needs = [...project.storedPackages.get(locator).dependencies.values()]
  return needs.map((need) => project.storedResolutions.get(need.descriptorHash))
}

/** @param {any} project @param {string[]} locators @returns {string[]} as Yarn takes them: each after those it needs */
function inBuildOrder(project, locators) {
  const waiting = new Set(locators)
  /** @type {(locator: string) => boolean} */
  const isReady = (locator) => {
    const reached = new Set([locator])
    for (const each of reached) dependenciesOf(project, each).forEach((need) => reached.add(need))
    return ![...waiting].some((other) => other !== locator && reached.has(other))
  }
  const order = []
  for (let before = -1; before < order.length; ) {
    before = order.length
    for (const locator of waiting) if (isReady(locator) && waiting.delete(locator)) order.push(locator)
  }
  return [...order, ...waiting]
}

/** @param {any} project @param {Builds} builds @returns {Promise<void>} */
async function noteBuilt(project, builds) {
  const machine = [process.versions.node]
  /** @type {(data: string) => void} */
  const contribute = (data) => void machine.push('\0', data)
  await project.configuration.triggerHook((/** @type {any} */ hooks) => hooks.globalHashGeneration, project, contribute)

  /** @type {Map<string, string>} */
  const known = new Map()
  /** @param {string} locator @returns {string} in a cycle, it depends on which package was asked for first */
  function treeDigest(locator) {
    if (!known.has(locator)) {
      known.set(locator, '<recursive>')
      known.set(locator, digest([locator, ...dependenciesOf(project, locator).map(treeDigest)]))
    }
    return String(known.get(locator))
  }

  /** @type {(workspace: any) => boolean} */
  const hasScripts = ({ manifest }) => ['preinstall', 'install', 'postinstall'].some((event) => manifest.scripts.has(event))
  const own = project.workspaces.filter(hasScripts).map((/** @type {any} */ each) => each.anchoredLocator.locatorHash)
  // Yarn queues the builds of a node_modules last, and those of Plug'n'Play as it meets them.
  const isMapped = project.configuration.get('nodeLinker') === 'pnp'
  const met = [...project.accessibleLocators].filter((each) => own.includes(each) || (isMapped && builds.has(each)))
  for (const locator of inBuildOrder(project, [...met, ...builds.keys()])) {
    const state = digest([digest(machine), treeDigest(locator), ...(builds.get(locator) ?? [])])
    if (builds.has(locator)) project.storedBuildState.set(locator, state)
  }
}

/**
 * With scripts off, Plug'n'Play would leave a package that has some in its archive. So they count as on for the
 * step that links, and only for that, and the step is made to end before it builds.
 * @param {any} project @returns {void}
 */
function takeOverLinking(project) {
  const { configuration } = project
  project.linkEverything = async (/** @type {object} */ options) => {
    /** @type {Builds} */
    const builds = new Map()
    const linkers = configuration.getLinkers()
    for (const linker of linkers) {
      const { makeInstaller } = linker
      linker.makeInstaller = (/** @type {any} */ terms) => watchInstaller(makeInstaller.call(linker, terms), builds)
    }
    const enabled = configuration.get('enableScripts')
    configuration.values.set('enableScripts', true)
    configuration.getLinkers = () => linkers
    try {
      await Object.getPrototypeOf(project).linkEverything.call(project, { ...options, mode: 'skip-build' })
    } finally {
      configuration.values.set('enableScripts', enabled)
      delete configuration.getLinkers
    }
    await noteBuilt(project, builds)
  }
}

/** For block/trial.c. With --mode=update-lockfile, Yarn would still fetch whatever has no checksum.
 * @param {any} project @returns {void} */
function endAfterResolving(project) {
  project.fetchEverything = async () => {
    await project.persistLockfile()
    process.exit(0)
  }
}

module.exports = {
  name: 'stockade',
  factory: (/** @type {(name: string) => any} */ load) => ({
    hooks: {
      reduceDependency: (/** @type {any[]} */ ...[dependency, , parent, declared]) =>
        vet(dependency, declared, parent, load('@yarnpkg/core').structUtils),
      validateProject: process.env.STOCKADE_RESOLVE_ONLY ? endAfterResolving : takeOverLinking,
      // Under `yarn dlx`, tools/preload.mjs has set this.
      afterAllInstalled: (/** @type {any} */ { cwd }) => Reflect.get(globalThis, Symbol.for('stockade.installed'))?.(cwd),
    },
  }),
}
