"use client";

import { setNonce } from "get-nonce";
import { useInsertionEffect } from "react";

/** What a `<style>` element needs to pass the content policy. It is that of the page as it was first loaded. */
export function pageNonce(): string {
  return document.querySelector<HTMLScriptElement>("script[nonce]")?.nonce ?? "";
}

/** Radix locks the scrolling behind a dialog with a style of its own, and looks here for the nonce. */
export function StyleNonce(): null {
  useInsertionEffect(() => setNonce(pageNonce()), []);
  return null;
}
