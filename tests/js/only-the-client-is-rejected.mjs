// Reads the output of `check --json`, and fails if it rejects a frame that the capture's server sent.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const entries = (file) => readFileSync(file, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
const [capture, verdicts] = [entries(process.argv[2]), entries(0)];
const rejected = verdicts.filter(({ verdict }) => verdict === 'reject');
assert.equal(verdicts.length, capture.length);
assert.deepEqual(rejected.filter(({ line }) => capture[line - 1].as !== 'client-inbound'), []);
console.log(`${rejected.length} of ${capture.length} frames are rejected, and the client sent them all`);
