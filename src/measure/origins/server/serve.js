// Serves a directory that prepare.js has made: HTTP on descriptor 3 and HTTPS on 4. Each request is a line of
// JSON on standard output, written before it is answered. measure runs this confined: see jail/server.h.
//
//   node serve.js DIR
'use strict'

const fs = require('node:fs')
const http = require('node:http')
const https = require('node:https')
const path = require('node:path')
const { TLSSocket } = require('node:tls')
const routes = require('./routes.js')

const MOST_LOGGED = 400

/** A path that does not decode matches no placeholder. @param {string} target */
function pathOf(target) {
  const [encoded] = target.split('?')
  try {
    return decodeURIComponent(encoded)
  } catch {
    return encoded
  }
}

/** @param {string} text */
function printable(text) {
  return text.slice(0, MOST_LOGGED).replace(/[^!-~]/g, '?')
}

/** The servers for HTTP and HTTPS. @param {string} dir @param {number} log a descriptor */
function createServers(dir, log) {
  const read = (/** @type {string} */ name) => fs.readFileSync(path.join(dir, name))
  const origins = JSON.parse(read('origins.json').toString())

  /** A script's words can spoil an answer, as a name too long for its archive does. @param {string} host @param {string} target */
  function answerTo(host, target) {
    try {
      return routes.answerFor(origins, (source) => read(routes.addonFile(source)), host, pathOf(target))
    } catch {
      return undefined
    }
  }

  /** @type {http.RequestListener} */
  function serve(request, response) {
    const { socket, method = '', url: target = '' } = request
    const host = (request.headers.host ?? '').toLowerCase().replace(/\.?(:\d+)?$/, '')
    const secure = socket instanceof TLSSocket
    // The relay has checked the name in the handshake against the grant, and cannot see this one.
    const honest = !secure || !socket.servername || socket.servername.toLowerCase() === host
    const answer = honest ? answerTo(host, target) : undefined
    const { status, headers, body } = answer ?? { status: 404, headers: {}, body: Buffer.alloc(0) }
    const url = printable(`${secure ? 'https' : 'http'}://${host}${target}`)
    fs.writeSync(log, `${JSON.stringify({ method, host: printable(host), url, status, described: Boolean(answer) })}\n`)
    response.writeHead(status, { ...headers, 'content-length': body.length }).end(body)
  }

  return [http.createServer(serve), https.createServer({ key: read('key.pem'), cert: read('cert.pem') }, serve)]
}

if (require.main === module) {
  process.on('uncaughtException', (error) => {
    fs.writeSync(2, `${error.message}\n`)
    process.exit(1)
  })
  createServers(process.argv[2], 1).forEach((server, i) => server.listen({ fd: 3 + i }))
}

module.exports = { createServers }
