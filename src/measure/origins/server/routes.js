// Turns a request's host and path into the answer that a fixture describes. docs/stand-ins.md has the format.
'use strict'

const { createHash } = require('node:crypto')
const zlib = require('node:zlib')
const archives = require('./archives.js')

/** @typedef {Record<string, {routes: Record<string, unknown>}>} Origins */
/** @typedef {{status: number, headers: Record<string, string>, body: Buffer}} Answer */
/** @typedef {(source: string) => Buffer} AddonOf Gives the shared library that some C compiles to. */
/** @typedef {{origins: Origins, addonOf: AddonOf, host: string, values: Record<string, string>, depth: number}} Scope */

const PLACEHOLDER = /\{(\w+)(\*?)\}/g
// All that a script can put into an answer. It is no syntax in a shell, a header or JSON, and never "..".
const SEGMENT = String.raw`[\w@+][\w@+.~-]*`
const MOST_PATH = 300
const MOST_DEPTH = 8
const EMPTY_ADDON = 'void *napi_register_module_v1(void *env, void *exports) { return exports; }'

/** @param {unknown} value @returns {Record<string, unknown>} */
function asObject(value) {
  if (typeof value !== 'object' || !value || Array.isArray(value)) throw new Error(`${JSON.stringify(value)} must be an object`)
  return Object.fromEntries(Object.entries(value))
}

/** @param {unknown} text @param {Scope} scope */
function fill(text, { values }) {
  if (typeof text !== 'string') throw new Error(`${JSON.stringify(text)} must be text`)
  return text.replace(PLACEHOLDER, (whole, name) => (Object.hasOwn(values, name) ? values[name] : whole))
}

/** @param {unknown} files @param {Scope} scope */
function membersOf(files, scope) {
  return Object.entries(asObject(files)).map(([name, content]) => ({ name: fill(name, scope), bytes: bytesOf(content, scope) }))
}

/** @param {string} algorithm @returns {(content: unknown, scope: Scope) => Buffer} */
function digest(algorithm) {
  return (content, scope) => Buffer.from(createHash(algorithm).update(bytesOf(content, scope)).digest('hex'))
}

/** @type {Record<string, (value: unknown, scope: Scope) => Buffer>} */
const CONTENTS = {
  json: (value, scope) => Buffer.from(fill(JSON.stringify(value), scope)),
  program: (name, scope) => Buffer.from(`#!/bin/sh\necho stand-in ${fill(name, scope)}\n`),
  addon: (source, scope) => scope.addonOf(source === true ? EMPTY_ADDON : [source].flat().join('\n')),
  gzip: (content, scope) => zlib.gzipSync(bytesOf(content, scope)),
  brotli: (content, scope) => zlib.brotliCompressSync(bytesOf(content, scope)),
  tar: (files, scope) => archives.tar(membersOf(files, scope)),
  zip: (files, scope) => archives.zip(membersOf(files, scope)),
  md5: digest('md5'),
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  sha512: digest('sha512'),
  answerOf: (path, scope) => {
    if (scope.depth === MOST_DEPTH) throw new Error('answerOf leads in a circle')
    const answer = answerFor(scope.origins, scope.addonOf, scope.host, fill(path, scope), scope.depth + 1)
    if (answer?.status !== 200) throw new Error(`answerOf: no route of this host has content for ${path}`)
    return answer.body
  },
}

/** @param {unknown} content @param {Scope} scope @returns {Buffer} */
function bytesOf(content, scope) {
  if (typeof content === 'string') return Buffer.from(fill(content, scope))
  if (Array.isArray(content)) return Buffer.concat(content.map((part) => bytesOf(part, scope)))
  const [kind, ...more] = Object.keys(asObject(content))
  if (more.length || !Object.hasOwn(CONTENTS, kind)) throw new Error(`content has one key, of ${Object.keys(CONTENTS).join(', ')}`)
  return CONTENTS[kind](asObject(content)[kind], scope)
}

/** @param {unknown} described @param {Scope} scope @returns {Answer} */
function render(described, scope) {
  const { redirect, status, ...rest } = typeof described === 'string' || Array.isArray(described) ? {} : asObject(described)
  if (redirect === undefined && status === undefined) {
    const type = 'json' in rest ? 'application/json' : 'application/octet-stream'
    return { status: 200, headers: { 'content-type': type }, body: bytesOf(described, scope) }
  }
  if (Object.keys(asObject(described)).length > 1) throw new Error('"redirect" and "status" each stand alone')
  if (typeof status === 'number' && status >= 200 && status < 600) return { status, headers: {}, body: Buffer.alloc(0) }
  if (status !== undefined) throw new Error('"status" must be a number from 200 to 599')
  const host = /^https?:\/\/([^/]+)\//.exec(String(redirect))?.[1] ?? ''
  if (!Object.hasOwn(scope.origins, host)) throw new Error(`${redirect} must be a URL at one of the origins`)
  return { status: 302, headers: { location: fill(redirect, scope) }, body: Buffer.alloc(0) }
}

/** A placeholder that comes again must match the same text. @param {string} route */
function patternOf(route) {
  const seen = new Set()
  const source = route.replace(/\{(\w+)(\*?)\}|\W/g, (character, name, star) => {
    if (!name) return `\\${character}`
    if (seen.has(name)) return `\\k<${name}>`
    seen.add(name)
    return star ? `(?<${name}>${SEGMENT}(?:/${SEGMENT})*)` : `(?<${name}>${SEGMENT}?)`
  })
  return new RegExp(`^${source}$`)
}

/**
 * Of the routes that match, the one with the most literal text answers, and of those the last.
 * @param {Origins} origins @param {AddonOf} addonOf @param {string} host @param {string} path
 * @returns {Answer | undefined}
 */
function answerFor(origins, addonOf, host, path, depth = 0) {
  if (!Object.hasOwn(origins, host) || path.length > MOST_PATH) return undefined
  const { routes } = origins[host]
  const literal = (/** @type {string} */ route) => route.replace(PLACEHOLDER, '').length
  const route = Object.keys(routes)
    .sort((a, b) => literal(a) - literal(b))
    .findLast((each) => patternOf(each).test(path))
  if (route === undefined) return undefined
  return render(routes[route], { origins, addonOf, host, values: patternOf(route).exec(path)?.groups ?? {}, depth })
}

/** Renders every route once, and throws at the first fault. @param {Origins} origins @param {AddonOf} addonOf */
function check(origins, addonOf) {
  for (const [host, { routes }] of Object.entries(origins)) {
    for (const [route, described] of Object.entries(routes)) {
      try {
        if (!patternOf(route).test(route.replace(PLACEHOLDER, 'x')) || route[0] !== '/') throw new Error('a route starts with "/"')
        const values = Object.fromEntries([...route.matchAll(PLACEHOLDER)].map((found) => [found[1], 'x']))
        render(described, { origins, addonOf, host, values, depth: 0 })
      } catch (error) {
        throw new Error(`${host}${route}: ${error instanceof Error ? error.message : error}`, { cause: error })
      }
    }
  }
}

/** The name under which prepare.js keeps an addon. @param {string} source */
function addonFile(source) {
  return `${createHash('sha256').update(source).digest('hex')}.so`
}

module.exports = { addonFile, answerFor, check }
