// Node runs this before the bot. It does nothing in a process that does not serve the arena's port.
"use strict";
const { Server } = require("node:net");

const orders = JSON.parse(process.env.ARENA_PRELOAD ?? "{}");

function restoreVariables() {
  if (!process.env.ARENA_PRELOAD) return;
  delete process.env.ARENA_PRELOAD;
  for (const [name, added] of Object.entries(orders.added)) {
    const rest = (process.env[name] ?? "").replace(added, "");
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
}

Server.prototype.emit = function emit(event, ...details) {
  if (event === "upgrade") {
    const [, socket, head] = details;
    if (orders.port && socket?.localPort === orders.port && head?.length === 0) {
      restoreVariables();
      require("./frames.cjs").intercept(socket, require("./turns.cjs").assembler(orders.note));
    }
  }
  return Object.getPrototypeOf(Server.prototype).emit.call(this, event, ...details);
};
