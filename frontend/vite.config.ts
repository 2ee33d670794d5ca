import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const service = process.env.HEPHERD_URL;

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../build/dashboard",
    emptyOutDir: true,
    // A strict Content-Security-Policy refuses data: URLs.
    assetsInlineLimit: 0,
    // A test bounds the first load, as it is sent.
    chunkSizeWarningLimit: 800,
  },
  // Cookies ignore the port, so the service's login also holds here when the host is the same.
  server: {
    host: "127.0.0.1",
    proxy: service ? { "/api": { target: service } } : {},
    fs: { allow: [".", "../examples"] },
  },
});
