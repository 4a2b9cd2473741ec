// node perfetto.js FOLDER TRACE SQL...: loads a trace with Perfetto's own parser, and prints the
// rows of each query, which must be one string each. FOLDER is a release of Perfetto's web
// interface. Its engine is a web worker that speaks protocol buffers, and this plays the browser.
'use strict';
const fs = require('fs');
const vm = require('vm');

const [folder, trace, ...queries] = process.argv.slice(2);

// Numbers from Perfetto's trace_processor.proto.
const METHOD = {append: 1, finalize: 2, query: 3};
const STREAM = {message: 1};
const MESSAGE = {sequence: 1, method: 2, fatal: 5, trace: 101, query: 103, appended: 201, result: 203};
const QUERY = {sql: 1};
const RESULT = {error: 2, batch: 3};
const BATCH = {strings: 5};
const APPENDED = {error: 2};

const VARINT = 0, BYTES = 2;

function varint(number) {
  return number < 128 ? [number] : [number % 128 + 128, ...varint(Math.floor(number / 128))];
}

function field(number, value) {
  if (typeof value === 'number')
    return Buffer.from([...varint(8 * number + VARINT), ...varint(value)]);
  return Buffer.concat([Buffer.from([...varint(8 * number + BYTES), ...varint(value.length)]), value]);
}

// The strings or messages that lie in `message` under a path of field numbers.
function* select(message, wanted, ...inner) {
  let at = 0;
  const takeVarint = () => {
    const byte = message[at++];
    return byte >= 128 ? byte - 128 + 128 * takeVarint() : byte;
  };
  while (at < message.length) {
    const tag = takeVarint(), size = takeVarint();
    if (tag % 8 === VARINT)
      continue;
    const value = message.subarray(at, at += size);
    if (tag === 8 * wanted + BYTES)
      yield* inner.length ? select(value, ...inner) : [value];
  }
}

function startEngine() {
  class FileRequest {
    open(method, name) { this.name = name; }
    send() { this.response = fs.readFileSync(`${folder}/${this.name}`); }
  }
  const worker = {console, TextDecoder, performance, crypto, setTimeout, Uint8Array,
                  XMLHttpRequest: FileRequest, importScripts() {}, location: {href: ''}};
  worker.self = worker;
  vm.runInNewContext(fs.readFileSync(`${folder}/engine_bundle.js`, 'utf8'), worker);
  return worker;
}

const replies = [];
const port = {postMessage: bytes => replies.push(bytes)};
let sequence = 0;

// The engine answers before it returns.
function call(method, ...fields) {
  const request = [field(MESSAGE.sequence, sequence++), field(MESSAGE.method, method), ...fields];
  port.onmessage({data: field(STREAM.message, Buffer.concat(request))});
  const reply = Buffer.concat(replies.splice(0));
  for (const path of [[MESSAGE.fatal], [MESSAGE.appended, APPENDED.error], [MESSAGE.result, RESULT.error]])
    for (const error of select(reply, STREAM.message, ...path))
      throw new Error(`Perfetto says: ${error}`);
  return reply;
}

startEngine().onmessage({data: port});
setImmediate(() => {
  call(METHOD.append, field(MESSAGE.trace, fs.readFileSync(trace)));
  call(METHOD.finalize);
  for (const sql of queries) {
    const reply = call(METHOD.query, field(MESSAGE.query, field(QUERY.sql, Buffer.from(sql))));
    for (const rows of select(reply, STREAM.message, MESSAGE.result, RESULT.batch, BATCH.strings))
      process.stdout.write(rows.toString().replaceAll('\0', '\n'));
  }
});
