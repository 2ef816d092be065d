#!/usr/bin/env node
// A plugin for a Yarn 3 or 4 that a dependency's script starts. Yarn would read the project's settings, lockfile and
// state, which the jail hides. With this it takes the package for a project of its own, which needs nothing installed.
// mk/lifecycle.mk builds this file into Stockade.
'use strict'

/** @param {any} core @returns {void} */
function standAlone({ Configuration, Project, ThrowReport }) {
  const dir = process.env.STOCKADE_PACKAGE
  Configuration.findProjectCwd = async () => dir
  Project.prototype.restoreInstallState = async function () {
    const { manifest } = this.topLevelWorkspace
    for (const field of ['dependencies', 'devDependencies', 'peerDependencies', 'bin']) manifest[field].clear()
    await this.resolveEverything({ report: new ThrowReport() })
  }
}

module.exports = {
  name: 'stockade-standalone',
  factory: (/** @type {(name: string) => any} */ load) => {
    standAlone(load('@yarnpkg/core'))
    // Yarn takes the real project's Plug'n'Play loaders out of this variable.
    const keepOptions = (/** @type {any[]} */ ...[, env]) => void (env.NODE_OPTIONS = process.env.NODE_OPTIONS ?? '')
    return { hooks: { setupScriptEnvironment: keepOptions } }
  },
}
