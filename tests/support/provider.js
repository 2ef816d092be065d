// A synthetic chat-completions provider on loopback. provider.bash starts it.
//
//   node provider.js PORT-FILE
//
// A test's base URL is its own directory, DIR/v1. DIR/plan.json gives, for each prompt, a Step for each turn.
// Before it answers, the provider finds the journal in DIR/runs that ends in this request's reservation, and
// verifies it with code of its own. DIR/requests gets a line for each request, and DIR/faults one for each fault.
'use strict'

const crypto = require('node:crypto')
const fs = require('node:fs')
const http = require('node:http')
const path = require('node:path')

/**
 * @typedef {object} Step
 * @property {string} [say]
 * @property {[string, unknown, string?][]} [calls] name, arguments (a string goes as it is) and id
 * @property {unknown} [usage] null for none; "all" for the whole reservation; by default 10 in and 10 out
 * @property {string} [finish]
 * @property {number[]} [first] statuses for the tries before the one that is answered
 * @property {number} [status]
 * @property {Record<string, string>} [headers]
 * @property {unknown} [body] instead of a completion; a string goes as it is
 * @property {number} [padding] bytes of white space after it
 * @property {'hang' | 'hang-up' | 'half'} [fail]
 *
 * @typedef {{role: string, content: string, tool_call_id?: string, tool_calls?: {id: string}[]}} Message
 * @typedef {{model: string, messages: Message[], max_completion_tokens: number}} Request
 * @typedef {{type: string, request: string, input: number, output: number}} Reservation
 */

/** @param {string | Buffer} bytes @returns {string} */
function sha256(bytes) {
  return crypto.createHash('sha256').update(bytes).digest('hex')
}

/** @param {unknown} condition @param {string} fault @returns {asserts condition} */
function demand(condition, fault) {
  if (!condition) throw new Error(fault)
}

/** @param {string[]} lines each with its newline @returns {void} */
function verifyJournal(lines) {
  const blob = Buffer.from(JSON.parse(lines[0]).record.key.split(' ')[1], 'base64')
  const x = blob.subarray(-32).toString('base64url')
  const key = crypto.createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' })
  lines.forEach((line, seq) => {
    const { signature, record } = JSON.parse(line)
    const signed = line.slice(line.indexOf('"record":') + '"record":'.length, -'}\n'.length)
    demand(crypto.verify(null, Buffer.from(signed), key, Buffer.from(signature, 'base64')), 'a signature is wrong')
    demand(record.seq === seq && record.previous === (seq ? sha256(lines[seq - 1]) : null), 'the chain is broken')
  })
}

/** @param {string} runs @param {Buffer} body @returns {Reservation} */
function findReservation(runs, body) {
  for (const name of fs.readdirSync(runs).filter((file) => file.endsWith('.jsonl'))) {
    const lines = fs.readFileSync(path.join(runs, name), 'utf8').match(/[^\n]*\n/g) ?? []
    const last = JSON.parse(lines.at(-1) ?? '{}').record
    if (last?.type !== 'reserve' || last.request !== sha256(body)) continue
    verifyJournal(lines)
    return last
  }
  throw new Error("no journal ends in this request's reservation")
}

/** Each call has its one result, in order, before anything else. @param {Message[]} messages @returns {void} */
function checkConversation(messages) {
  /** @type {string[]} */
  let open = []
  for (const message of messages) {
    demand(message.role === 'tool' ? message.tool_call_id === open.shift() : !open.length, 'a result is misplaced')
    if (message.tool_calls) open = message.tool_calls.map((call) => call.id)
  }
  demand(!open.length, 'a call has no result')
}

/** @param {Step} step @param {Request} request @param {Reservation} reservation @returns {object} */
function completion(step, request, reservation) {
  const calls = step.calls?.map(([name, given, id], index) => ({
    id: id ?? `call_${request.messages.length}_${index}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }))
  const [input, output] = step.usage === 'all' ? [reservation.input, reservation.output] : [10, 10]
  const usual = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output }
  const message = { role: 'assistant', content: step.say ?? null, refusal: null, tool_calls: calls }
  return {
    id: 'chatcmpl-synthetic',
    object: 'chat.completion',
    created: 0,
    model: request.model,
    choices: [{ index: 0, logprobs: null, finish_reason: step.finish ?? (calls ? 'tool_calls' : 'stop'), message }],
    usage: step.usage === undefined || step.usage === 'all' ? usual : (step.usage ?? undefined),
  }
}

/** @type {Map<string, number>} */
const tries = new Map()

/** @param {string} dir @param {Buffer} body @param {http.IncomingMessage} from @param {http.ServerResponse} to */
function answer(dir, body, from, to) {
  /** @type {Request} */
  const request = JSON.parse(body.toString())
  const { authorization } = from.headers
  fs.appendFileSync(path.join(dir, 'requests'), `${JSON.stringify({ url: from.url, authorization, request })}\n`)
  const reservation = findReservation(path.join(dir, 'runs'), body)
  demand(reservation.input >= body.length, 'the estimate is below the length of the request')
  demand(reservation.output === request.max_completion_tokens, 'the output cap is not the one reserved')
  checkConversation(request.messages)

  const prompt = request.messages.find((message) => message.role === 'user')?.content ?? ''
  const turn = request.messages.filter((message) => message.role === 'assistant').length
  /** @type {Step} */
  const step = JSON.parse(fs.readFileSync(path.join(dir, 'plan.json'), 'utf8'))[prompt][turn] ?? { say: 'done' }
  const place = JSON.stringify([dir, prompt, turn])
  const earlier = tries.get(place) ?? 0
  tries.set(place, earlier + 1)

  const reply = step.body ?? completion(step, request, reservation)
  const text = (typeof reply === 'string' ? reply : JSON.stringify(reply)) + ' '.repeat(step.padding ?? 0)
  if (step.fail === 'hang') return
  if (step.fail === 'hang-up') return void from.socket.destroy()
  to.writeHead(step.first?.[earlier] ?? step.status ?? 200, { 'content-length': Buffer.byteLength(text), ...step.headers })
  if (step.fail === 'half') to.write(text.slice(0, 20), () => from.socket.destroy())
  else to.end(text)
}

const server = http.createServer(async (from, to) => {
  const dir = (from.url ?? '').replace(/\/v1\/.*/, '')
  const body = Buffer.concat(await from.toArray().catch(() => []))
  try {
    answer(dir, body, from, to)
  } catch (fault) {
    fs.appendFileSync(path.join(dir, 'faults'), `${fault}\n`)
    to.writeHead(400).end()
  }
})
server.listen(0, '127.0.0.1', () => {
  fs.writeFileSync(process.argv[2], String(/** @type {import('node:net').AddressInfo} */ (server.address()).port))
})
