// Node runs this before the bot. It changes no message in a process that does not serve the arena's
// port. `with_preload` in __init__.py describes the orders.
"use strict";
const { Server } = require("node:net");
const { relative, resolve } = require("node:path");

const PREFIX = "ARENA_PRELOAD_";
const NOT_OWN = /(^|\/)(\.|node_modules\/)/; // a path that leaves the folder, or enters a tool's

const { parse } = JSON;
const { toString: decode } = Buffer.prototype;
const names = Object.keys(process.env).filter((name) => name.startsWith(PREFIX));
const orders = Object.fromEntries(
  names.map((name) => [name.slice(PREFIX.length), process.env[name]]),
);
let isUntouched; // as of the first connection

function restoreVariables() {
  for (const name of names) delete process.env[name];
  for (const name of ["NODE_OPTIONS", "PYTHONPATH"]) {
    if (process.env[name] !== orders[`NEW_${name}`]) continue;
    if (`OLD_${name}` in orders) process.env[name] = orders[`OLD_${name}`];
    else delete process.env[name];
  }
}

function emit(event, ...details) {
  const [, socket, head] = details;
  if (event === "upgrade" && socket?.localPort === Number(orders.PORT) && head?.length === 0) {
    restoreVariables();
    // A short cut would skip what the bot has put in the place of these.
    isUntouched ??= JSON.parse === parse && Buffer.prototype.toString === decode;
    if (isUntouched) {
      require("./frames.cjs").intercept(socket, require("./turns.cjs").assembler(orders.NOTE));
    }
  }
  return Object.getPrototypeOf(Server.prototype).emit.call(this, event, ...details);
}

if (orders.PORT) {
  Server.prototype.emit = emit;
  if (!NOT_OWN.test(relative(orders.FOLDER, resolve(process.argv[1] ?? "")))) restoreVariables();
}
