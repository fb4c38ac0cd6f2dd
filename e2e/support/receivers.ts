import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";
import { serve } from "@/server/outbound/testing/serve";

/** A server on loopback for webhooks. `answers` are used up one a request, as `[status, headers, body]` or a function. */
export async function webhookReceiver(...answers) {
  const server = await serve(async (_request, response) => {
    const answer = answers.shift() ?? [204];
    const [status, headers, body] = typeof answer === "function" ? await answer() : answer;
    response.writeHead(status, headers).end(body);
  });
  return { ...server, answers, bodies: () => server.seen.map(({ body }) => JSON.parse(body)) };
}

/** A mail server on loopback that wants a login, and knows nobody called `nobody`. */
export async function mailReceiver() {
  const mails = [];
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, _session, done) =>
      done(password === "p@ss" ? null : new Error("Wrong password"), { user: username }),
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("nobody@") ? new Error("No such user") : null),
    async onData(stream, { envelope }, done) {
      const [, head, encoded] = /^(.*?)\r\n\r\n(.*)$/s.exec(await text(stream));
      const bytes = encoded
        .replaceAll("=\r\n", "")
        .replace(/=([\dA-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
      const body = head.includes("quoted-printable") ? Buffer.from(bytes, "latin1").toString() : encoded;
      mails.push({
        to: envelope.rcptTo.map(({ address }) => address),
        headers: head.replace(/\r\n(?=\s)/g, "").split("\r\n"),
        body,
      });
      done();
    },
  }).on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  const url = `smtp://belay:p%40ss@127.0.0.1:${server.server.address().port}`;
  return { mails, env: { BELAY_SMTP_URL: url, BELAY_SMTP_FROM: "Belay <belay@example.test>" } };
}
