#!/usr/bin/env node
// Starts Yarn 1 for a dependency's script. Yarn would read the manifests and settings in every directory above the
// package, and fail where the jail hides them. With this it finds none there.
// mk/lifecycle.mk builds this file into Stockade.
'use strict'

const fs = require('node:fs')
const path = require('node:path')

const dir = String(process.env.STOCKADE_PACKAGE)

/** @param {unknown} file @returns {boolean} */
function isAbove(file) {
  const parent = path.dirname(path.resolve(String(file)))
  return /\/(package\.json|yarn\.json|\.(yarn|npm)rc(\.yml)?)$/.test(String(file)) && dir.startsWith(path.join(parent, '/'))
}

if (path.join(process.cwd(), '/').startsWith(path.join(dir, '/'))) {
  for (const name of /** @type {const} */ (['exists', 'existsSync', 'readFileSync'])) {
    const real = fs[name]
    /** @type {(file: unknown, ...rest: unknown[]) => unknown} */
    const restrained = (file, ...rest) => Reflect.apply(real, fs, [isAbove(file) ? `${file}.none` : file, ...rest])
    Object.assign(fs, { [name]: restrained })
  }
}
// As root, Yarn would keep these in /usr/local.
for (const name of ['YARN_CACHE_FOLDER', 'YARN_GLOBAL_FOLDER', 'YARN_PREFIX']) {
  process.env[name] ??= path.join(String(process.env.TMPDIR), name.toLowerCase())
}
require(path.join(__dirname, '.manager'))
