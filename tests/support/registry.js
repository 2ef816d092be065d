// An npm registry on loopback, for made-up packages.
//
//   node registry.js DIR [PORT]
//
// Each directory in DIR that has a package.json is one version of one package, and may be added at any time.
// Its `.registry.json`, if any, is merged into what the registry says of it (null removes a field) and is
// left out of the tarball. A `.tarball` file is served in place of the directory's files.
// DIR/.url gets the address once it listens, and DIR/.requests a line a request.
// While DIR/.token exists, a request without that bearer token gets 401.
'use strict'

const crypto = require('node:crypto')
const fs = require('node:fs')
const http = require('node:http')
const path = require('node:path')
const { execFileSync } = require('node:child_process')

/** @typedef {{name: string, version: string, [field: string]: any}} Manifest */
/** @typedef {{dir: string, manifest: Manifest, tarball?: Buffer}} Release */

const PUBLISHED = '2020-01-01T00:00:00.000Z'
const [root, port = '0'] = process.argv.slice(2)
/** @type {Map<string, Release>} */
const releases = new Map()

/** @param {string} file @returns {any} */
function readJson(file) {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {}
}

/** @param {string} dir @returns {Manifest} */
function describe(dir) {
  const manifest = readJson(path.join(dir, 'package.json'))
  const { preinstall, install, postinstall } = manifest.scripts ?? {}
  if (preinstall || install || postinstall || fs.existsSync(path.join(dir, 'binding.gyp'))) {
    manifest.hasInstallScript = true
  }
  for (const [field, value] of Object.entries(readJson(path.join(dir, '.registry.json')))) {
    manifest[field] = value ?? undefined
  }
  return manifest
}

/** @param {string} name @returns {Release[]} the oldest version first */
function releasesOf(name) {
  for (const entry of fs.readdirSync(root)) {
    const dir = path.join(root, entry)
    if (!releases.has(entry) && fs.existsSync(path.join(dir, 'package.json'))) {
      releases.set(entry, { dir, manifest: describe(dir) })
    }
  }
  return [...releases.values()]
    .filter((release) => release.manifest.name === name)
    .sort((a, b) => a.manifest.version.localeCompare(b.manifest.version, 'en', { numeric: true }))
}

/** @param {Release} release @returns {Buffer} the same bytes for the same files */
function tarballOf(release) {
  const flags = ['--sort=name', `--mtime=${PUBLISHED}`, '--owner=0', '--group=0', '--numeric-owner',
    '--exclude=./.registry.json', '--transform=s,^\\.,package,S']
  const ready = path.join(release.dir, '.tarball')
  if (fs.existsSync(ready)) release.tarball ??= fs.readFileSync(ready)
  release.tarball ??= execFileSync('tar', ['-cz', ...flags, '-C', release.dir, '.'], { maxBuffer: 1 << 30 })
  return release.tarball
}

/** @param {Release} release @returns {string} */
function tarballPath({ manifest }) {
  return `/${manifest.name}/-/${path.basename(manifest.name)}-${manifest.version}.tgz`
}

/** @param {Release} release @param {string} origin @returns {Manifest} */
function versionDocument(release, origin) {
  /** @type {(algorithm: string, encoding: 'hex' | 'base64') => string} */
  const digest = (algorithm, encoding) => crypto.createHash(algorithm).update(tarballOf(release)).digest(encoding)
  const dist = {
    tarball: origin + tarballPath(release),
    shasum: digest('sha1', 'hex'),
    integrity: `sha512-${digest('sha512', 'base64')}`,
  }
  return { ...release.manifest, dist: { ...dist, ...release.manifest.dist } }
}

/** @param {string} pathname @param {string} origin @returns {object | undefined} a Buffer or a document */
function answer(pathname, origin) {
  const [, name = '', rest] = /^\/((?:@[^/]+\/)?[^/]+)(?:\/(.+))?$/.exec(pathname) ?? []
  const found = releasesOf(name)
  const latest = found.at(-1)
  if (!latest) return undefined
  if (rest?.startsWith('-/')) {
    const release = found.find((each) => tarballPath(each) === pathname)
    return release && tarballOf(release)
  }
  if (rest) {
    const release = rest === 'latest' ? latest : found.find((each) => each.manifest.version === rest)
    return release && versionDocument(release, origin)
  }
  const times = Object.fromEntries(found.map((each) => [each.manifest.version, PUBLISHED]))
  return {
    name,
    modified: PUBLISHED,
    'dist-tags': { latest: latest.manifest.version },
    versions: Object.fromEntries(found.map((each) => [each.manifest.version, versionDocument(each, origin)])),
    time: { created: PUBLISHED, modified: PUBLISHED, ...times },
  }
}

const server = http.createServer((request, response) => {
  fs.appendFileSync(path.join(root, '.requests'), `${request.method} ${request.url}\n`)
  const token = path.join(root, '.token')
  if (fs.existsSync(token) && request.headers.authorization !== `Bearer ${fs.readFileSync(token, 'utf8').trim()}`) {
    response.writeHead(401, { 'content-type': 'application/json' }).end('{"error": "log in"}')
    return
  }
  const url = new URL(request.url ?? '/', `http://${request.headers.host}`)
  const advisories = path.join(root, '.advisories.json')
  const body =
    url.pathname.endsWith('/advisories/bulk') && fs.existsSync(advisories)
      ? JSON.parse(fs.readFileSync(advisories, 'utf8'))
      : answer(decodeURIComponent(url.pathname), url.origin)
  const binary = Buffer.isBuffer(body)
  response.writeHead(body ? 200 : 404, { 'content-type': binary ? 'application/octet-stream' : 'application/json' })
  response.end(binary ? body : JSON.stringify(body ?? { error: 'Not found' }))
})

// Packing blocks this process, and a timer that fired late would close a connection that has a request waiting.
server.keepAliveTimeout = 0
server.listen(Number(port), '127.0.0.1', () => {
  const address = /** @type {import('node:net').AddressInfo} */ (server.address())
  fs.writeFileSync(path.join(root, '.url'), `http://127.0.0.1:${address.port}`)
})
