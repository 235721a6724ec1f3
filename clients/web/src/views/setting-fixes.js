// The daemon words its fixes for a terminal and the config file. On these screens there is a control for most.
// tests/clients/js/test_fix_wording.py checks these patterns against the daemon's texts.

/** @typedef {{ reason?: string, message?: string, fix?: string, field?: string }} Trouble */

/**
 * A part of a fix, the words for it here, and the control that it leads to. The first match wins.
 *
 * @type {[RegExp, string, string?][]}
 */
export const REWORDINGS = [
  [/^Set basic_auth = .*/, "Enter the login as `user:password`.", "basicAuth"],
  [/For SearXNG, set `basic_auth.*/, "A SearXNG login has a field of its own.", "basicAuth"],
  [/run `sidecar login NAME` for each key/, "enter each key again"],
  [/ A secret is stored with `sidecar login NAME`\./, ""],
  [/, or run `sidecar login [^`]*`/, ", or enter another key", "key"],
  [/^Run `sidecar (login [^`]*|model use[^`]* --login)`.*/, "", "key"],
  [/^Give it with the draft.*/, "Enter it again for the new address.", "key"],
  [/^Give it again with the new address.*/, "Enter it again for the new address.", "key"],
  [/set `allow_http = true`.*/, "tick “Allow unencrypted http”.", "allowHttp"],
  [/ `allow_http` is for private networks alone\./, ""],
  [
    /with `sidecar model use[^`]* --max-tokens N` or `--context N`/,
    "with a larger context window or longest answer",
    "context",
  ],
  [/with `sidecar model use[^`]* --context \w+`/, "as its context window", "context"],
  [
    /^Run (`sidecar model pull[^`]*`) to download one, or .*/,
    "Check the path. $1 downloads a model.",
    "path",
  ],
  [/ with `sidecar model use[^`]*`\.$/, ".", "path"],
  [/: `sidecar model use[^`]* URL`/, ""],
  [/, or correct `path` under \[check\]/, " to download one, or correct the folder"],
  [/remove `path` under \[check\]/, "turn the checker off"],
  [/([Ss]et) base_url under \[\S+\]/, "$1 the address", "baseUrl"],
  [/set `ca_file` to/, "set the CA file to", "caFile"],
  [/with `ca_file` for/, "with a CA file for"],
  [/^Correct its `path`\./, "", "path"],
  [/Or do without it: set SIDECAR_KEY.*/, "Or keep keys in a private file."],
  [/^To be asked again, run `sidecar permissions reset.*/, "", "permissions"],
  [/^Run `sidecar (setup|providers default NAME)`.*/, "", "providers"],
  [/ with `sidecar setup`/, "", "providers"],
  [/^`sidecar token list`.*/, ""],
];

/**
 * The same trouble with a fix for the page, and in `field` the control that mends it, if there is one.
 *
 * @param {Trouble} trouble
 * @returns {Trouble}
 */
export function forSettings({ reason, message, fix, field }) {
  const [pattern, words = "", control = field] =
    REWORDINGS.find(([pattern]) => pattern.test(fix ?? "")) ?? [];
  return {
    reason,
    message: message?.replace(/ \(`\w+`\)/, "").replace(/^`path`/, "The path"), // Names in the protocol.
    fix: pattern ? fix?.replace(pattern, words) : fix,
    field: control,
  };
}
