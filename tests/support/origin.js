// Web servers for any host's name, inside a test's network namespace. origin.bash starts it.
//
//   node origin.js DIR
//
// It serves DIR/files/HOST/PATH, with HTTP on ports 80 and 8080 and HTTPS on 443 and 8443, and gives a
// directory's `.any.EXTENSION` or `.any` file for whatever else is asked below it. Each line of DIR/redirects
// is "FROM TO", two prefixes of HOST/PATH.
// If DIR/logins/HOST exists, a request to that host gets 403 unless its Authorization ends in that file's text.
// /zeros/N is N bytes, and any request with a body gets that body's length.
// DIR/requests gets a line "HOST/PATH" for each request, and DIR/ready appears once it listens.
'use strict'

const { once } = require('node:events')
const fs = require('node:fs')
const http = require('node:http')
const https = require('node:https')
const path = require('node:path')

const root = process.argv[2]
const ZEROS = Buffer.alloc(1 << 20)

/** @param {string} place @returns {string | undefined} */
function redirectOf(place) {
  for (const line of fs.readFileSync(path.join(root, 'redirects'), 'utf8').split('\n')) {
    const [from, to] = line.split(' ')
    if (to && place.startsWith(from)) return `https://${to}${place.slice(from.length)}`
  }
  return undefined
}

/** @param {string} place @returns {string | undefined} */
function fileOf(place) {
  const candidates = [place]
  const extensions = path.basename(place).split('.').slice(1)
  for (let dir = place; dir !== path.dirname(dir); dir = path.dirname(dir)) {
    for (let i = 0; i <= extensions.length; i++) candidates.push([`${dir}/.any`, ...extensions.slice(i)].join('.'))
  }
  return candidates
    .map((name) => path.join(root, 'files', name))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile())
}

/** @param {http.ServerResponse} response @param {number} count @returns {Promise<void>} */
async function sendZeros(response, count) {
  response.writeHead(200, { 'content-length': count })
  for (let left = count; left > 0; left -= ZEROS.length) {
    if (!response.write(ZEROS.subarray(0, left))) await once(response, 'drain')
  }
  response.end()
}

/** @param {http.IncomingMessage} request @param {http.ServerResponse} response @returns {Promise<unknown>} */
async function serve(request, response) {
  const { hostname, pathname } = new URL(request.url ?? '/', `http://${request.headers.host}`)
  const place = hostname.replace(/\.$/, '') + pathname
  fs.appendFileSync(path.join(root, 'requests'), `${place}\n`)
  let uploaded = 0
  request.on('data', (chunk) => (uploaded += chunk.length))
  await new Promise((resolve) => request.on('end', resolve))
  if (uploaded) return response.end(String(uploaded))
  if (pathname.startsWith('/zeros/')) return sendZeros(response, Number(path.basename(pathname)))
  const login = path.join(root, 'logins', hostname)
  if (fs.existsSync(login) && !request.headers.authorization?.endsWith(fs.readFileSync(login, 'utf8'))) {
    return response.writeHead(403, { 'content-length': 0 }).end()
  }
  const location = redirectOf(place)
  if (location) return response.writeHead(302, { location, 'content-length': 0 }).end()
  const file = fileOf(place)
  if (!file) return response.writeHead(404, { 'content-length': 0 }).end()
  const body = fs.readFileSync(file)
  return response.writeHead(200, { 'content-length': body.length }).end(body)
}

const identity = { key: fs.readFileSync(path.join(root, 'key.pem')), cert: fs.readFileSync(path.join(root, 'cert.pem')) }
const servers = [
  ...[80, 8080].map((port) => http.createServer(serve).listen(port)),
  ...[443, 8443].map((port) => https.createServer(identity, serve).listen(port)),
]
Promise.all(servers.map((server) => once(server, 'listening'))).then(() => fs.writeFileSync(path.join(root, 'ready'), ''))
