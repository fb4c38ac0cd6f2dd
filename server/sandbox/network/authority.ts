import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { withoutBrackets } from "@/server/outbound/host-rules";

// Node.js reads certificates but cannot make one, so this writes the little of X.509 (RFC 5280) that clients ask for.

const DAY_MS = 24 * 60 * 60_000;
const VALID_DAYS = 90;
const TAG = {
  boolean: 0x01,
  integer: 0x02,
  bits: 0x03,
  bytes: 0x04,
  oid: 0x06,
  text: 0x0c,
  time: 0x17,
  sequence: 0x30,
  set: 0x31,
  keyId: 0x80,
  dnsName: 0x82,
  address: 0x87,
  version: 0xa0,
  extensions: 0xa3,
};
const OID = {
  ecdsaWithSha256: "2a8648ce3d040302",
  commonName: "550403",
  subjectKeyId: "551d0e",
  keyUsage: "551d0f",
  alternativeNames: "551d11",
  basicConstraints: "551d13",
  authorityKeyId: "551d23",
  extendedKeyUsage: "551d25",
  serverAuth: "2b06010505070301",
};
const TRUE = der(TAG.boolean, Buffer.of(0xff));
const MAY_SIGN_CERTIFICATES = der(TAG.bits, Buffer.of(2, 0x04));

export interface Identity {
  /** The certificate of the authority that signed `cert`. Its own key is gone, so it can vouch for nothing else. */
  authority: string;
  cert: string;
  key: string;
}

interface Party {
  name: Buffer;
  keyId: Buffer;
  publicKey: KeyObject;
  privateKey: KeyObject;
}

/** A new authority, and its certificate for a server that answers as `hosts`. All in PEM. */
export function identityFor(hosts: string[]): Identity {
  const authority = newParty("Belay sandbox authority");
  const server = newParty("Belay sandbox proxy");
  return {
    authority: certify(authority, authority, [
      extension(OID.basicConstraints, sequence(TRUE), TRUE),
      extension(OID.keyUsage, MAY_SIGN_CERTIFICATES, TRUE),
    ]),
    cert: certify(server, authority, [
      extension(OID.alternativeNames, sequence(...hosts.map(withoutBrackets).map(alternativeName))),
      extension(OID.extendedKeyUsage, sequence(oid(OID.serverAuth))),
    ]),
    key: server.privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

function newParty(name: string): Party {
  return {
    name: sequence(der(TAG.set, sequence(oid(OID.commonName), der(TAG.text, Buffer.from(name))))),
    keyId: randomBytes(20),
    ...generateKeyPairSync("ec", { namedCurve: "P-256" }),
  };
}

function certify(subject: Party, issuer: Party, extensions: Buffer[]): string {
  const algorithm = sequence(oid(OID.ecdsaWithSha256));
  const keyIds = [
    extension(OID.subjectKeyId, der(TAG.bytes, subject.keyId)),
    extension(OID.authorityKeyId, sequence(der(TAG.keyId, issuer.keyId))),
  ];
  const signed = sequence(
    der(TAG.version, der(TAG.integer, Buffer.of(2))),
    der(TAG.integer, Buffer.of(1), randomBytes(15)),
    algorithm,
    issuer.name,
    sequence(daysFromNow(-1), daysFromNow(VALID_DAYS)),
    subject.name,
    subject.publicKey.export({ type: "spki", format: "der" }),
    der(TAG.extensions, sequence(...extensions, ...keyIds)),
  );
  const signature = der(TAG.bits, Buffer.of(0), sign("sha256", signed, issuer.privateKey));
  return new X509Certificate(sequence(signed, algorithm, signature)).toString();
}

function alternativeName(host: string): Buffer {
  return isIP(host)
    ? der(TAG.address, Buffer.from(ipaddr.parse(host).toByteArray()))
    : der(TAG.dnsName, Buffer.from(host));
}

function daysFromNow(days: number): Buffer {
  const digits = new Date(Date.now() + days * DAY_MS).toISOString().replace(/\D/g, "");
  return der(TAG.time, Buffer.from(`${digits.slice(2, 14)}Z`));
}

function extension(id: string, value: Buffer, critical: Buffer = Buffer.of()): Buffer {
  return sequence(oid(id), critical, der(TAG.bytes, value));
}

function oid(hex: string): Buffer {
  return der(TAG.oid, Buffer.from(hex, "hex"));
}

function sequence(...parts: Buffer[]): Buffer {
  return der(TAG.sequence, ...parts);
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}
