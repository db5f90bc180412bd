import { once } from "node:events";
import { createServer } from "node:http";

/** An HTTP server on loopback that lasts as long as the scratch. The handler also gets the parsed body. */
export async function serve(scratch, handler) {
  const server = createServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray()).toString();
    await handler(request, response, raw && JSON.parse(raw));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scratch.defer(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

export function sendJson(response, value, status = 200, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}
