// OSV's querybatch on loopback.
//
//   node osv.js DIR
//
// DIR/advisories has lines of "NAME@VERSION ID...", and each id is a page of its own. DIR/mode, if there is one,
// names a fault. DIR/url gets the address once it listens, and DIR/requests each request's number of queries.
'use strict'

const fs = require('node:fs')
const http = require('node:http')
const path = require('node:path')
const { json } = require('node:stream/consumers')

/** @typedef {{package: {name: string, ecosystem: string}, version: string, page_token?: string}} Query */

const dir = process.argv[2]
/** @type {(name: string) => string} */
const read = (name) => (fs.existsSync(path.join(dir, name)) ? fs.readFileSync(path.join(dir, name), 'utf8').trim() : '')

/** @param {Query} query @param {string[][]} advisories */
function answer(query, advisories) {
  const spec = query.package.ecosystem === 'npm' && `${query.package.name}@${query.version}`
  const ids = advisories.find((words) => words[0] === spec)?.slice(1) ?? []
  const page = Number(query.page_token ?? 0)
  if (!ids[page]) return {}
  return {
    [read('mode') === 'wrong-key' ? 'vulnerabilities' : 'vulns']: [{ id: ids[page], modified: '2025-01-01T00:00:00Z' }],
    next_page_token: ids[page + 1] && String(page + 1),
  }
}

const server = http.createServer(async (request, response) => {
  const { queries } = /** @type {{queries: Query[]}} */ (await json(request))
  fs.appendFileSync(path.join(dir, 'requests'), `${queries.length}\n`)
  const mode = read('mode')
  const advisories = read('advisories').split('\n').map((line) => line.split(' '))
  const results = queries.map((query) => answer(query, advisories))
  const refused = mode === 'down' || (mode === 'single' && queries.length > 1) || queries.length > 1000
  response.writeHead(refused || request.url !== '/v1/querybatch' ? 400 : 200)
  response.end(mode === 'not-json' ? '<html>' : JSON.stringify({ results: mode === 'short' ? results.slice(1) : results }))
})

server.listen(0, '127.0.0.1', () => {
  const address = /** @type {import('node:net').AddressInfo} */ (server.address())
  fs.writeFileSync(path.join(dir, 'url'), `http://127.0.0.1:${address.port}`)
})
