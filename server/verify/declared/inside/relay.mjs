import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

// Runs in the sandbox beside the app. Belay reaches the app's port through this socket file.
createServer((fromBelay) =>
  pipeline(fromBelay, connect(Number(process.argv[2]), "127.0.0.1"), fromBelay, () => {}),
).listen("relay.sock", () => console.log("listening"));
