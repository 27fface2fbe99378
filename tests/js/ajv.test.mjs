import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { run } from "./binary.mjs";

test("Ajv loads every schema in strict mode, with no warning", () => {
  const { definitions, methods } = JSON.parse(run("schema"));
  const logger = { log: assert.fail, warn: assert.fail, error: assert.fail };
  const ajv = addFormats(new Ajv({ strict: true, logger, keywords: ["x-secret"] })).addSchema({ definitions }, "bundle");
  for (const name of Object.keys(definitions)) assert.ok(ajv.getSchema(`bundle#/definitions/${name}`));

  const isValid = ajv.getSchema(`bundle${methods["task/list"].params.$ref}`);
  assert.deepEqual([1, 200, 0, 201, 1.5].map((limit) => isValid({ limit })), [true, true, false, false, false]);
});
