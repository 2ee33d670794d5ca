// An OpenID provider on an inherited socket. Its login page believes whoever one claims to be.

import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../frontend/", import.meta.url));
const { default: Provider } = await import(require.resolve("oidc-provider"));

const LOGIN_PAGE = `<!doctype html><title>Provider</title>
<form><label>Subject <input name="subject"></label><button>Continue</button></form>`;

const { descriptor, issuer, clients } = JSON.parse(process.argv[2]);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Provider(issuer, {
  clients,
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["preferred_username"], email: ["email"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, preferred_username: sub.split("|").at(-1) }),
  }),
  renderError: (context, error) => (context.body = error),
});

async function interact(request, response) {
  const subject = new URL(request.url, issuer).searchParams.get("subject");
  if (subject === null) return response.setHeader("Content-Type", "text/html").end(LOGIN_PAGE);
  if (!subject) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: subject, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: subject }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const protocol = provider.callback();
createServer((request, response) =>
  (request.url.startsWith("/interaction/") ? interact : protocol)(request, response),
).listen({ fd: descriptor });
process.stdin.on("end", process.exit).resume();
