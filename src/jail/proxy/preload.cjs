// Loaded into each Node of a jail whose only way out is Stockade's proxy. mk/managers.mk builds this file into Stockade.
// Node then behaves as if it had the network: a name gets a stand-in address, and a connect to any address becomes a
// tunnel. It guards nothing: a program that does without it reaches no host.
'use strict'

const children = require('child_process')
const dns = require('dns')
const { readSync, writeSync } = require('fs')
const net = require('net')
const { setTimeout } = require('timers')
const util = require('util')

/** @typedef {(...given: any[]) => any} Method */
/** @typedef {{address: string, port: number, family: string}} Peer */
/** @typedef {{fd: number, getpeername: (peer: Peer) => number}} Handle Node's own, under a net.Socket */
/** @typedef {{oncomplete: Method}} ConnectRequest */

const LOOPBACK = '127.0.0.1'
const LONGEST_WAIT_MS = 20
const { errno } = require('os').constants

const { STOCKADE_PROXY = '' } = process.env
/** @type {Record<string, string>} */
const variables = Object.fromEntries(STOCKADE_PROXY.split(' ').map((entry) => entry.split('=')))
const [, login, port] = /\/\/(.*)@.*:(\d+)$/.exec(variables.http_proxy || '') || []

/** Replaces a method, and keeps its name and its properties, by which util.promisify goes.
 * @param {any} owner @param {string} name @param {(original: Method, given: any[], self: any) => any} replacement */
function wrap(owner, name, replacement) {
  if (!owner[name]) return
  owner[name] = new Proxy(owner[name], { apply: (original, self, given) => replacement(original.bind(self), given, self) })
}

// Names

/** @type {Map<string, string>} */
const addresses = new Map([['localhost', LOOPBACK]])
/** @type {Map<string, string>} */
const names = new Map()

/** From 198.18.0.1 on, in the range for benchmarks. What is no name stays, for Node to take or refuse.
 * @param {any} name @returns {any} */
function standIn(name) {
  if (!name || typeof name !== 'string' || net.isIP(name)) return name
  const host = (require('url').domainToASCII(name) || name).replace(/\.$/, '')
  if (!/^[\w.-]+$/.test(host)) return name
  if (!addresses.has(host)) {
    const address = `198.18.${(names.size + 1) >> 8}.${(names.size + 1) & 255}`
    addresses.set(host, address)
    names.set(address, host)
  }
  return addresses.get(host)
}

/** @param {string} type @param {string} name @param {any} options @returns {Promise<unknown[]>} */
async function records(type, name, options) {
  const address = standIn(name)
  if (type === 'A' && net.isIPv4(address)) return [options && options.ttl ? { address, ttl: 60 } : address]
  const syscall = type === 'A' ? 'queryA' : 'queryAaaa'
  throw Object.assign(new Error(`${syscall} ${dns.NODATA} ${name}`), { code: dns.NODATA, syscall, hostname: name })
}

function answerNames() {
  for (const owner of [dns, dns.promises]) {
    wrap(owner, 'lookup', (lookup, [name, ...rest]) => lookup(standIn(name), ...rest))
    const answer = owner === dns ? util.callbackify(records) : records
    /** @type {(type: string, given: any[]) => unknown} */
    const query = (type, given) => /** @type {Method} */ (answer)(type, given[0], given[1], ...(owner === dns ? given.slice(-1) : []))
    for (const resolver of [owner, owner.Resolver.prototype]) {
      wrap(resolver, 'resolve4', (_, given) => query('A', given))
      wrap(resolver, 'resolve6', (_, given) => query('AAAA', given))
      wrap(resolver, 'resolve', (resolve, given) => {
        const type = typeof given[1] === 'string' ? given[1] : 'A'
        return type === 'A' || type === 'AAAA' ? query(type, given) : resolve(...given)
      })
    }
  }
}

// Connections

/** Asks for the tunnel on the descriptor itself, which Node does not read until it is told that it has connected.
 * So TLS and all else above it see an ordinary socket. A byte at a time, since what follows the head is the host's.
 * @param {Handle} handle @param {string} target @param {(code: number) => void} done gets 0 or an errno */
function tunnel(handle, target, done) {
  const { fd } = handle
  const byte = Buffer.alloc(1)
  let request = `CONNECT ${target} HTTP/1.1\r\nProxy-Authorization: Basic ${Buffer.from(login).toString('base64')}\r\n\r\n`
  let head = ''

  /** @returns {number | undefined} nothing while it has to wait */
  function advance() {
    if (handle.fd !== fd) return errno.ECANCELED
    try {
      while (request) request = request.slice(writeSync(fd, request))
      while (!head.endsWith('\r\n\r\n')) {
        if (!readSync(fd, byte, 0, 1, null)) return errno.ECONNRESET
        head += byte.toString('latin1')
      }
    } catch (error) {
      return /** @type {NodeJS.ErrnoException} */ (error).code === 'EAGAIN' ? undefined : errno.ECONNRESET
    }
    return head.startsWith('HTTP/1.1 200') ? 0 : Number((/Stockade-Errno: (\d+)/.exec(head) || [0, errno.ECONNREFUSED])[1])
  }

  /** @param {number} turn */
  function poll(turn) {
    const code = advance()
    if (code === undefined) setTimeout(poll, Math.min(turn / 4, LONGEST_WAIT_MS), turn + 1)
    else done(code)
  }
  poll(0)
}

/** @param {any} tcp the prototype of every TCP handle */
function tunnelHandles(tcp) {
  const { connect } = tcp
  /** @this {Handle} @param {ConnectRequest} request @param {string} address @param {number} wanted @returns {number} */
  function connectByProxy(request, address, wanted) {
    const { oncomplete } = request
    const family = net.isIPv6(address) ? 'IPv6' : 'IPv4'
    const host = names.get(address.replace(/^::ffff:/, '')) || (family === 'IPv6' ? `[${address}]` : address)
    // A client that has been told of the proxy speaks to it by itself.
    if (host !== LOOPBACK || wanted !== Number(port)) {
      request.oncomplete = (status, ...rest) => {
        if (status) return oncomplete.call(request, status, ...rest)
        this.getpeername = (peer) => Object.assign(peer, { address, port: wanted, family }) && 0
        tunnel(this, `${host}:${wanted}`, (code) => oncomplete.call(request, code && -code, ...rest))
      }
    }
    return connect.call(this, request, LOOPBACK, Number(port))
  }
  tcp.connect = tcp.connect6 = connectByProxy
}

/** Node has no name for that prototype but a deprecated one. A socket has its handle a tick before it uses it. */
function tunnelSockets() {
  let found = false
  wrap(net.Socket.prototype, 'connect', (connect, given, socket) => {
    const result = connect(...given)
    let handle = socket._handle
    while (handle && handle._parent) handle = handle._parent
    if (!found && handle && handle.connect6) {
      found = true
      tunnelHandles(Object.getPrototypeOf(handle))
    }
    return result
  })
}

// Variables

/** @param {NodeJS.ProcessEnv} env @returns {NodeJS.ProcessEnv} */
function withProxy(env) {
  /** @type {NodeJS.ProcessEnv} */
  const all = { ...variables, STOCKADE_PROXY }
  for (const name in env) if (env[name] !== undefined) all[name] = env[name]
  const option = `--require "${__filename.replace(/["\\]/g, '\\$&')}"`
  const { NODE_OPTIONS = '' } = all
  return { ...all, NODE_OPTIONS: String(NODE_OPTIONS).includes(option) ? NODE_OPTIONS : `${NODE_OPTIONS} ${option}`.trim() }
}

/** Many libraries that heed the variables drop the token, send https:// URLs in the clear, or print them.
 * So Node's own code does not see them, and each program that it starts does. */
function keepVariablesForChildren() {
  for (const [name, value] of Object.entries(variables)) if (process.env[name] === value) delete process.env[name]
  // Every way to start a child in the background comes through here.
  wrap(children.ChildProcess.prototype, 'spawn', (spawn, [options]) => {
    const given = (options.envPairs || []).map((/** @type {string} */ pair) => pair.split(/=([^]*)/, 2))
    return spawn({ ...options, envPairs: Object.entries(withProxy(Object.fromEntries(given))).map((entry) => entry.join('=')) })
  })
  wrap(process, 'execve', (execve, [file, args = [], env = process.env]) => execve(file, args, withProxy(env)))
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    wrap(children, name, (start, given) => {
      const at = name !== 'execSync' && (Array.isArray(given[1]) || (!given[1] && given[2])) ? 2 : 1
      const options = given[at] || {}
      return start(...given.slice(0, at), { ...options, env: withProxy(options.env || process.env) })
    })
  }
}

// Bun has no such handles, and needs the variables.
if (port && !process.versions.bun) {
  answerNames()
  tunnelSockets()
  keepVariablesForChildren()
}
