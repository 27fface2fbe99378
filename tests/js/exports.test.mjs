import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { run } from "./binary.mjs";

const lines = (file) => readFileSync(file, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));

function compile(types, program) {
  const folder = mkdtempSync(join(tmpdir(), "moltzap-"));
  writeFileSync(join(folder, "types.ts"), types);
  writeFileSync(join(folder, "use.ts"), `import type * as P from "./types";\n${program}`);
  const tsc = spawnSync("node_modules/.bin/tsc", ["--strict", "--noEmit", join(folder, "use.ts")], { encoding: "utf8" });
  assert.equal(tsc.status, 0, tsc.stdout.slice(0, 3000));
}

test("real frames pass tsc --strict, and mistakes do not", () => {
  const values = lines("../fixtures/frames.jsonl").filter((it) => !it.quirk).flatMap(({ as, text, verdict, method }) => {
    if (verdict === "valid") return [[`P.Methods["${as.slice("result:".length)}"]["result"]`, JSON.parse(text)]];
    const table = { request: "Methods", notification: "Notifications" }[verdict];
    return table ? [[`P.${table}["${method}"]["params"]`, JSON.parse(text).params ?? {}]] : [];
  });
  assert.ok(values.length > 300);
  compile(run("schema", "--format", "typescript"), `
    ${values.map(([type, value], n) => `export const v${n}: ${type} = ${JSON.stringify(value)};`).join("\n")}
    declare const agent: P.AgentId;
    // @ts-expect-error
    export const task: P.TaskId = agent;
    // @ts-expect-error
    export const close: P.AgentClientMethod = "task/close";
    // @ts-expect-error
    export const absent: P.TaskParticipant = { taskId: "a", agentId: "b" };
    // @ts-expect-error
    export const nulled: P.TaskListParams = { limit: null };
    const range = { minProtocol: "1", maxProtocol: "1" };
    export const logins: P.Login[] = [{ ...range, agentKey: "k" }, { ...range, sessionToken: "t" }];
    // @ts-expect-error
    export const both: P.Login = { ...range, agentKey: "k", sessionToken: "t" };
    export const error: P.AnyError = { code: -32002, message: "Not found" };
  `);
});

/** A bundle with awkward names and text, and with what the DSL itself never writes. */
function awkward() {
  const bundle = JSON.parse(run("schema"));
  const description = "*/ oops /*\n@ts-expect-error";
  Object.assign(bundle.definitions, {
    Methods: { type: "string", description },
    class: { type: "array", items: [{ type: "integer" }, { $ref: "#/definitions/class" }], additionalItems: false },
    "a b/c": { type: "object", properties: { 'x"y': { enum: [1, null, "\u2028"], description } }, additionalProperties: { type: "number" } },
    a_b_c: { oneOf: [{ $ref: "#/definitions/a%20b~1c", description }, { type: ["boolean", "null"] }] },
    ByStatus: { type: "object", propertyNames: { $ref: "#/definitions/TaskStatus" }, additionalProperties: true },
  });
  const file = join(mkdtempSync(join(tmpdir(), "moltzap-")), "bundle.json");
  writeFileSync(file, JSON.stringify(bundle));
  return file;
}

test("anyone's bundle gives TypeScript that compiles", () => {
  compile(run("schema", "--format", "typescript", "--from", awkward()), "export const counts: P.ByStatus = { active: 1 };");
});

const everyForm = "../every-form/protocol.json";
test("every form of the DSL gives TypeScript that takes its values and no others", () => {
  compile(run("schema", "--format", "typescript", "--from", everyForm), `
    export const short: P.Methods["balance_get"]["params"] = ["0xff"];
    export const either: P.Methods["subtract"]["params"][] = [[2, 1], { minuend: 2, subtrahend: 1 }];
    export const none: P.Methods["shutdown"]["params"][] = [[], {}];
    export const video: P.Content = { type: "video", url: "" };
    export const open: [P.Kind, P.Tag, P.Severity] = ["other.kind", 7, -1];
    export const whisper: P.Notifications["message"]["params"] = { volume: 1 };
    // @ts-expect-error
    export const few: P.Methods["subtract"]["params"] = [2];
    // @ts-expect-error
    export const some: P.Methods["shutdown"]["params"] = [1];
    // @ts-expect-error
    export const closed: P.Severity = 3;
    // @ts-expect-error
    export const absent: P.Transaction = { hash: "", blob: 1 };
    // @ts-expect-error
    export const bare: P.RevertedError = { code: 3, message: "" };
  `);
});

const metaSchemas = process.env.OPENRPC_META_SCHEMAS;
test("OpenRPC passes its meta-schema", { skip: !existsSync(metaSchemas ?? "") && "OPENRPC_META_SCHEMAS names no folder" }, () => {
  const [openrpc, tools] = ["openrpc-1.3", "json-schema-tools"].map((name) => {
    const { $schema, ...draft07 } = JSON.parse(readFileSync(join(metaSchemas, `${name}.schema.json`), "utf8"));
    return draft07;
  });
  const ajv = addFormats(new Ajv({ strict: false }));
  const isValid = ajv.addSchema(tools).addSchema({ ...tools, $id: tools.$id.replace(/\/$/, "") }).compile(openrpc);
  for (const from of [[], ["--from", awkward()], ["--from", everyForm]]) {
    assert.ok(isValid(JSON.parse(run("schema", "--format", "openrpc", ...from))), ajv.errorsText(isValid.errors));
  }
  assert.ok(!isValid({ openrpc: "1.3.2", info: { title: "", version: "" }, methods: [{ name: "no params" }] }));
});
