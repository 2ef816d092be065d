// Checks DIR/origins.json, and makes all that serving it takes another program for: the addons, the server's
// key.pem and cert.pem, and the authority's ca.pem. The authority's key is not kept.
//
//   node prepare.js DIR
'use strict'

const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const routes = require('./routes.js')

/** @param {string} dir @param {string} command words, with spaces between @param {string | Buffer} input */
function run(dir, command, input = '') {
  const [program, ...words] = command.split(' ')
  try {
    return execFileSync(program, words, { cwd: dir, input, stdio: 'pipe', env: { ...process.env, TMPDIR: dir } })
  } catch (error) {
    const missing = error instanceof Error && 'code' in error && error.code === 'ENOENT'
    throw missing ? new Error(`there is no ${program} in PATH. Install it`) : error
  }
}

/** @param {string} dir @param {string[]} hosts */
function makeCertificates(dir, hosts) {
  const settings = `[req]
distinguished_name = req
[authority]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
authorityKeyIdentifier = keyid
subjectAltName = ${hosts.map((host) => `DNS:${host}`).join(',')}
`
  fs.writeFileSync(path.join(dir, 'openssl.cnf'), settings)
  // LibreSSL spells a curve's parameters out unless it is told to name it, and clients refuse such a key.
  const curve = '-pkeyopt ec_paramgen_curve:prime256v1 -pkeyopt ec_param_enc:named_curve'
  const request = `openssl req -config openssl.cnf -sha256 -newkey ec ${curve} -nodes`
  run(dir, `${request} -x509 -days 7 -subj /CN=stand-in-authority -extensions authority -keyout ca-key.pem -out ca.pem`)
  const sign = 'openssl x509 -req -sha256 -days 7 -set_serial 1 -CA ca.pem -CAkey ca-key.pem -extfile openssl.cnf -extensions server'
  run(dir, `${sign} -out cert.pem`, run(dir, `${request} -subj /CN=stand-in -keyout key.pem`))
  fs.rmSync(path.join(dir, 'ca-key.pem'))
}

/** @param {string} dir */
function prepare(dir) {
  const origins = JSON.parse(fs.readFileSync(path.join(dir, 'origins.json'), 'utf8'))
  // Apple's linker leaves no symbol for Node to supply unless it is told to.
  const flags = process.platform === 'darwin' ? '-undefined dynamic_lookup' : '-s'
  routes.check(origins, (source) => {
    const file = routes.addonFile(source)
    if (!fs.existsSync(path.join(dir, file))) run(dir, `cc -shared -fPIC ${flags} -o ${file} -x c -`, source)
    return fs.readFileSync(path.join(dir, file))
  })
  makeCertificates(dir, Object.keys(origins))
}

if (require.main === module) {
  try {
    prepare(process.argv[2])
  } catch (error) {
    console.error((error instanceof Error ? error.message : String(error)).replaceAll('\n', ' '))
    process.exitCode = 1
  }
}

module.exports = { prepare }
