// Written by `stockade init`, which also updates it. Commit it.
// A plugin for Yarn 3 and 4. It hands each install to Stockade, which runs the dependencies' scripts in a jail.
'use strict'

const { unconfined, stop, isDeniedRelease, needsNoHook, cameBack, handOver } = require('./common.cjs')

/** Yarn calls this at the start of every install, whichever command it is part of. @returns {void} */
function validateProject() {
  const args = process.argv.slice(2)
  if (unconfined || needsNoHook(args, ['--mode=skip-build', '--mode=update-lockfile'])) return
  if (cameBack(args)) stop("Stockade cannot confine the dependencies' install scripts under this command.")
  process.exit(handOver('yarn', args, { env: { YARN_IGNORE_PATH: undefined } }))
}

/** @param {any} names @param {any} project @param {any} locator @returns {boolean} by its own name, or an alias */
function isDeniedLocator(names, project, locator) {
  const askers = [...project.storedDescriptors.values()].filter(
    (descriptor) => project.storedResolutions.get(descriptor.descriptorHash) === locator.locatorHash,
  )
  const known = [locator, ...askers].map((each) => names.stringifyIdent(each))
  return !project.tryWorkspaceByLocator(locator) && isDeniedRelease(known, project.storedPackages.get(locator.locatorHash)?.version)
}

module.exports = {
  name: 'stockade-init',
  factory: (/** @type {(name: string) => any} */ load) => ({
    hooks: {
      validateProject,
      wrapScriptExecution: async (/** @type {any[]} */ ...[execute, project, locator]) =>
        unconfined && isDeniedLocator(load('@yarnpkg/core').structUtils, project, locator) ? async () => 0 : execute,
    },
  }),
}
