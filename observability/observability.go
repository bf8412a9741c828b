// Package observability sets up tracing and logging, for Callyard's programs and for workers
// that have their own main function.
package observability

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"callyard.dev/callyard/internal/tracing"
)

const (
	flushTimeout = 3 * time.Second
	// exportEvery is how much a killed process loses. With the SDK's five seconds, that would be whole tasks.
	exportEvery = 200 * time.Millisecond
)

// Setup installs the global logger and tracer. Spans are exported when the
// standard OTEL_* variables say where to. Call flush before the program exits.
func Setup(ctx context.Context, service string) (flush func(), err error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(cmp.Or(os.Getenv("CALLYARD_LOG_LEVEL"), "info"))); err != nil {
		return nil, fmt.Errorf("CALLYARD_LOG_LEVEL is debug, info, warn or error: %w", err)
	}
	slog.SetDefault(slog.New(tracing.WithIDs(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))))
	content, err := capturing()
	if err != nil {
		return nil, err
	}
	tracing.Configure(tracing.Settings{Export: exporting(), Content: content})

	identity, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	options := []sdktrace.TracerProviderOption{sdktrace.WithResource(identity), sdktrace.WithIDGenerator(tracing.IDs{})}
	if exporting() {
		exporter, err := newExporter(ctx)
		if err != nil {
			return nil, err
		}
		var batching []sdktrace.BatchSpanProcessorOption
		if os.Getenv("OTEL_BSP_SCHEDULE_DELAY") == "" {
			batching = append(batching, sdktrace.WithBatchTimeout(exportEvery))
		}
		options = append(options, sdktrace.WithBatcher(exporter, batching...))
	}
	provider := sdktrace.NewTracerProvider(options...)
	otel.SetTracerProvider(provider)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			slog.Warn("the last spans were not exported", "error", err)
		}
	}, nil
}

func exporting() bool {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	if exporter == "none" || os.Getenv("OTEL_SDK_DISABLED") == "true" {
		return false
	}
	return exporter != "" || otlpSetting("ENDPOINT") != ""
}

func capturing() (bool, error) {
	const name = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
	switch value := os.Getenv(name); strings.ToLower(value) {
	case "true", "span_only", "span_and_event":
		return true, nil
	case "", "false", "no_content", "event_only":
		return false, nil
	default:
		return false, fmt.Errorf("%s is true or false, not %q", name, value)
	}
}

func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	if exporter := cmp.Or(os.Getenv("OTEL_TRACES_EXPORTER"), "otlp"); exporter != "otlp" {
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is otlp or none, not %q", exporter)
	}
	switch protocol := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is http/protobuf or grpc, not %q", protocol)
	}
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}
