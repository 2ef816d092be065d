# Put the static binary (`make static`) beside this file, as `stockade`. No privilege is needed: under Docker's
# default settings, scripts run in the landlock tier.
FROM node:24
COPY stockade /usr/local/bin/stockade
WORKDIR /app
COPY package.json package-lock.json stockade.jso[n] ./
# The state directory holds the signing key, so it stays out of the image. No cache is of use without it.
RUN --mount=type=tmpfs,target=/root/.local/state stockade install --frozen --strict --no-cache
# List node_modules in .dockerignore, or this copies the host's over it.
COPY . .
CMD ["npm", "start"]
