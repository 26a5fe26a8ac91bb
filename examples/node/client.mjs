// Plays one match of Fogline by docs/protocol.md, with nothing but Node 18 or later.
//
//   node client.mjs JOIN_STRING [BOT]
//
// With BOT it opens a room against that bot of the server's; without, it takes the first open seat.

import crypto from "node:crypto";
import net from "node:net";
import tls from "node:tls";
import { decode, encode } from "./msgpack.mjs";

const MESSAGE = 1;
const VIEW = 2;
const [joinString, opponent] = process.argv.slice(2);

function fail(text) {
  console.error(text);
  process.exit(1);
}

function connect(address, hello) {
  const parts = /^\[?(.+?)\]?:(\d+)\/(plain|[0-9a-f]{32,64})$/.exec(address?.trim() ?? "");
  if (!parts) fail("usage: node client.mjs HOST:PORT/FINGERPRINT [BOT]");
  const [, host, port, proof] = parts;
  const options = { host, port: Number(port), rejectUnauthorized: false };
  const socket = (proof === "plain" ? net : tls).connect(options, () => {
    if (proof !== "plain") {
      const digest = crypto.createHash("sha256").update(socket.getPeerCertificate().raw);
      if (!digest.digest("hex").startsWith(proof)) fail("the certificate does not match");
    }
    send({ type: "hello", version: 1, codecs: ["plain"], ...hello });
  });
  socket.setNoDelay(true);
  socket.on("error", (error) => fail(error.message));

  function send(message) {
    const payload = encode(message);
    const header = Buffer.alloc(5, MESSAGE);
    header.writeUInt32BE(payload.length);
    socket.write(Buffer.concat([header, payload]));
  }

  let pending = Buffer.alloc(0);
  socket.on("data", (data) => {
    pending = Buffer.concat([pending, data]);
    while (pending.length >= 5 && pending.length >= 5 + pending.readUInt32BE()) {
      const end = 5 + pending.readUInt32BE();
      const [kind, content] = [pending[4], decode(pending.subarray(5, end))];
      pending = pending.subarray(end);
      if (kind === VIEW) send({ type: "orders", tick: content.tick, orders: think(content) });
      else handlers[content.type]?.(content, send);
    }
  });
  return { send, socket };
}

let name, briefing, finished;

const handlers = {
  welcome(message, send) {
    if (!message.name) return; // a worker's welcome
    name = message.name;
    send({ type: opponent ? "create" : "quick" });
    if (opponent) send({ type: "bot", player: 2, bot: opponent });
  },
  room(message, send) {
    const mine = message.seats.find((seat) => seat.name === name);
    if (message.state === "open" && !briefing && !mine?.ready) send({ type: "ready" });
  },
  ticket: (message) => connect(message.address, { ticket: message.ticket }),
  start: (message) => (briefing = message.briefing),
  end({ result }) {
    finished = true;
    console.log(JSON.stringify({ player: briefing.player, ...result }));
    lobby.send({ type: "leave" });
  },
  left: () => process.exit(finished ? 0 : 1),
  aborted: (message) => fail(message.text),
  refused: (message) => finished || fail(`${message.code}: ${message.text}`),
};

// Once a second: idle fighters march on an enemy in sight, or else on an enemy's start.
function think({ tick, units, plans }) {
  if (tick % 20 !== 0) return [];
  const types = Object.values(briefing.rules.types);
  const teamOf = (player) => briefing.seats.find((seat) => seat.player === player).team;
  const hostile = (player) => teamOf(player) !== teamOf(briefing.player);
  const rows = units.id.map((_, row) => row);
  const idle = rows.filter((row) => units.player[row] === briefing.player && !plans.unit.includes(units.id[row]));
  const ids = (moves) => idle.filter((row) => types[units.type[row]].speed > 0 === moves).map((row) => units.id[row]);
  const seen = rows.find((row) => hostile(units.player[row]));
  const start = briefing.map.starts[briefing.seats.find((seat) => hostile(seat.player)).player - 1];
  return [
    { order: "assault", units: ids(true), to: seen === undefined ? start : [units.x[seen], units.y[seen]] },
    { order: "replicate", units: ids(false), queue: true, repeat: true },
  ].filter((order) => order.units.length > 0);
}

// A real client stores its key, since its name belongs to that key from now on.
const key = process.env.FOGLINE_KEY ?? crypto.randomBytes(16).toString("hex");
const lobby = connect(joinString, { name: "node", key, bot: true, password: process.env.FOGLINE_PASSWORD });
lobby.socket.on("close", () => (finished ? process.exit(0) : fail("the server hung up")));
