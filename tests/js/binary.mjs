import { execFileSync } from "node:child_process";

export const binary = process.env.MOLTZAP_RPC ?? "../../target/debug/moltzap-rpc";

export const run = (...args) => execFileSync(binary, args, { encoding: "utf8" });
