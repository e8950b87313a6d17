"""What every service needs: settings, logs, probes, tracing and a web server."""
