#include "pipeline/stages.hpp"
#include "render/flow_painter.hpp"
#include "tracking/flow_engine.hpp"

namespace flowtrack {
namespace {

class FlowStage final : public Stage {
 public:
  FlowStage(DeviceContext& context, const RunOptions& options, const Frame& shape)
      : engine_{context, shape.width, shape.height, {!options.outputs.kitti.empty()}, true} {}

  void submit(Job& job) override {
    const Picture& as_before = job.input.luma_as_before;
    engine_.submit(job.input.tracked(), as_before.empty() ? nullptr : &as_before.frame());
  }

  void collect(Job& job) override { engine_.collect(job.flow); }

 private:
  FlowEngine engine_;
};

class FlowViewStage final : public Stage {
 public:
  FlowViewStage(Device& device, const FlowViewOptions& options, const Frame& shape)
      : device_{device}, view_{options.view}, painter_{shape, options.view, options.full_scale} {}

  void collect(Job& job) override {
    Frame picture = job.input.picture.frame();
    if (picture.on_gpu && view_ != FlowView::colour) {
      picture = downloaded_.assign(picture, device_.host_memory, *stream_);
      stream_->finish();
    }
    painter_.paint(job.flow, picture, job.flow_view.reshape(painter_.shape(), heap()));
  }

 private:
  Device& device_;
  FlowView view_;
  FlowPainter painter_;
  Picture downloaded_;
  std::unique_ptr<Stream> stream_ = device_.make_stream();
};

}  // namespace

std::unique_ptr<Stage> make_flow_stage(DeviceContext& context, const RunOptions& options,
                                       const Frame& shape) {
  return std::make_unique<FlowStage>(context, options, shape);
}

std::unique_ptr<Stage> make_flow_view_stage(Device& device, const RunOptions& options,
                                            const Frame& shape) {
  return std::make_unique<FlowViewStage>(device, options.flow_view, shape);
}

}  // namespace flowtrack
