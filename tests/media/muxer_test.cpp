#include "media/output/muxer.hpp"

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

TEST(Muxer, RefusesAPictureThatIsShownBeforeItIsDecoded) {
  const Scratch here;
  OutputFile file{here / "out.mkv", false};
  media::Muxer muxer{file, false};
  AVStream& stream = muxer.add_stream();
  stream.codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
  stream.codecpar->codec_id = AV_CODEC_ID_MJPEG;
  stream.codecpar->width = stream.codecpar->height = 16;
  muxer.start();
  const auto write = [&](std::int64_t pts, std::int64_t dts) {
    const media::PacketPtr packet = media::own(av_packet_alloc());
    av_new_packet(packet.get(), 0);
    packet->pts = pts;
    packet->dts = dts;
    muxer.write(*packet, {1, 30}, stream);
  };
  EXPECT_NO_THROW(write(2, 0));
  EXPECT_THROW(write(1, 2), Error);
}

}  // namespace
}  // namespace flowtrack::test
