// Gives registry.js the real tarballs of a cached project, so that any manager can install it with no network.
//
//   node real-publish.js CACHE PROJECT REGISTRY
'use strict'

const fs = require('node:fs')
const path = require('node:path')
const { execFileSync } = require('node:child_process')

/** @typedef {{name?: string, version: string, integrity?: string, [field: string]: any}} Locked */

const [cache, project, registry] = process.argv.slice(2)
/** @type {Record<string, Locked>} */
const locked = JSON.parse(fs.readFileSync(path.join(cache, `${project}.json`), 'utf8')).packages

/** @param {Locked} entry @returns {string} */
function tarballOf({ integrity = '' }) {
  const digest = Buffer.from(integrity.slice('sha512-'.length), 'base64').toString('hex')
  return path.join(cache, 'npm/_cacache/content-v2/sha512', digest.slice(0, 2), digest.slice(2, 4), digest.slice(4))
}

/** @type {(Locked & {name: string})[]} */
const cached = Object.entries(locked)
  .filter(([, entry]) => entry.integrity && fs.existsSync(tarballOf(entry)))
  .map(([location, entry]) => ({ ...entry, name: entry.name ?? location.replace(/.*node_modules\//, '') }))
const names = new Set(cached.map((entry) => entry.name))

for (const entry of cached) {
  const dir = path.join(registry, `${entry.name.replace('/', '+')}@${entry.version}`)
  if (!fs.mkdirSync(dir, { recursive: true })) continue
  /** @type {Locked} */
  const manifest = { ...entry, integrity: undefined, resolved: undefined, optional: undefined }
  // Those for other machines were not downloaded, and Yarn fails on a package that its registry lacks.
  manifest.optionalDependencies = Object.fromEntries(
    Object.entries(entry.optionalDependencies ?? {}).filter(([name]) => names.has(name)))
  if (entry.hasInstallScript) {
    const text = execFileSync('tar', ['-xzOf', tarballOf(entry), 'package/package.json'], { encoding: 'utf8' })
    manifest.scripts = JSON.parse(text).scripts
  }
  fs.symlinkSync(tarballOf(entry), path.join(dir, '.tarball'))
  fs.writeFileSync(path.join(dir, 'package.json'), JSON.stringify(manifest))
}
