const MARK = "[redacted]";

// Every repeat that can fail is bounded or starts at a word's edge, so a long log line takes linear time.
const WHOLE = [
  /-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,60}-----|$)/g,
  /(?<![A-Za-z0-9_-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*/g,
  /(?<![A-Za-z0-9])(?:sk|xai|glpat|pypi|xapp|xox[a-z]|GOCSPX|pplx|nvapi)-[\w-]{16,}/g,
  /(?<![A-Za-z0-9])(?:[sr]k_(?:live|test)|whsec|gh[pousr]|hf|npm|gsk|r8|do[opr]_v1|shp(?:at|ss)|lin_api)_[A-Za-z0-9]{16,}/g,
  /(?<![A-Za-z0-9])(?:github_pat_\w{20,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16})/g,
];

const NAME = String.raw`(?:pass(?:word|wd|phrase)|_pass|\bpass(?==)|pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing|encryption|auth)[ _-]?key|_key(?=\W{1,6}[\w+/-]{16})|_auth)(?:[_-](?:key|base|id|value|prod|dev|\d+)){0,2}`;
const QUOTED = String.raw`\\"[^"\n]{1,2000}\\"|"(?:[^"\\\n]|\\.){1,2000}"|'[^'\n]{1,2000}'|\x60[^\x60\n]{1,2000}\x60`;
// What opens an object, or is itself a label, must be left for the next match.
const BARE = String.raw`(?!\{[\s"'\\]|[\w-]{0,30}${NAME}(?::|\s=|=["'])|""|'')\S+`;

/** The first group stays, and the second is the secret. */
const AFTER_A_LABEL = [
  /(:\/\/[^\s/:@]{0,200}:)([^\s/]{1,500})(?=@)/g,
  /(hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)([\w/-]+)/g,
  /((?:authorization["'\\]{0,2}[ \t]{0,8}[:=][ \t]{0,8}["'\\]{0,2})(?:bearer|basic|token) {1,8})([\w.~+/=-]+)/gi,
  /(\bbearer {1,8})((?![a-z]{1,19}\b)[\w.~+/=-]{8,})/gi,
  /(\bcookie: {0,8})([\w.-]{1,100}=[^\n"']+)/gi,
  /([?&](?:sig|signature|key|x-amz-signature)=)([^\s&"']{8,})/gi,
  /(\bcurl\b[^\n]{0,300}? (?:-u|--user) ["']?[^\s:]{1,100}:)([^\s"']+)/g,
  new RegExp(String.raw`(--[\w-]{0,20}${NAME} {1,8})(?!-)(${QUOTED}|\S+)`, "gi"),
  new RegExp(String.raw`(${NAME}["'\\]{0,2}[ \t]{0,40}(?::=|=>|[:=](?!=))[ \t]{0,40})(${QUOTED}|${BARE})`, "gi"),
  new RegExp(String.raw`(${NAME} (?:is|was) )(${QUOTED}|(?=\S{0,100}\d)\S{6,})`, "gi"),
];

/** Code that only refers to a secret, such as `$TOKEN`, is often what the case is about. */
const REFERENCE =
  /^["']?(?:\[redacted\]|(?:\$\{?[A-Z_]+\}?|\$?\{\{.*|<[\w -]+>|(?:process\.env|os\.environ|os\.getenv)\b.*|null|None|true|false|string|str)["',;)]*$)/;

/** The text without anything that has the shape of a key, a token or a password. Cut a text only after this. */
export function redactSecrets(text: string): string {
  const bare = WHOLE.reduce((rest, pattern) => rest.replace(pattern, MARK), text);
  return AFTER_A_LABEL.reduce(
    (rest, pattern) =>
      rest.replace(pattern, (all, label: string, secret: string) => {
        const quote = /^\\?["'`]/.exec(secret)?.[0] ?? "";
        return REFERENCE.test(secret) ? all : `${label}${quote}${MARK}${quote}`;
      }),
    bare,
  );
}
