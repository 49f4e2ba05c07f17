//! Draws a `DrawList` on the graphics card, through wgpu.
//!
//! Each quad is one instance in a single buffer, and all images share an atlas. So a frame is one
//! draw call, however its sheets are interleaved, until the images outgrow the card's largest texture.

mod atlas;
mod pipeline;
mod surface;
#[cfg(test)]
mod tests;

use std::ops::Range;

use atlas::{Atlas, Region};
use pipeline::{Instance, Pipelines};
pub use surface::{Presented, Surface};
use venus_2d::Images;
use venus_2d::glam::Affine2;
use venus_2d::prelude::*;

use crate::layout::Layout;

/// The instances that are drawn with one page of the atlas.
struct Batch {
    page: usize,
    instances: Range<u32>,
}

pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    atlas: Atlas,
    images: Images<Region>,
    instances: Vec<Instance>,
    batches: Vec<Batch>,
    buffer: wgpu::Buffer,
}

impl Renderer {
    fn new(adapter: &wgpu::Adapter, format: wgpu::TextureFormat, assets: &Assets) -> Result<Self> {
        let limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|error| anyhow!("{error}"))?;
        let pipelines = Pipelines::new(&device, format);
        Ok(Self {
            atlas: Atlas::new(&device, &queue, &pipelines.atlas_layout),
            images: Images::new(assets.clone()),
            instances: Vec::new(),
            batches: Vec::new(),
            buffer: instance_buffer(&device, 1 << 16),
            device,
            queue,
            pipelines,
        })
    }

    pub fn reload_changed(&mut self) {
        self.images.reload_changed(|pixels| self.atlas.insert(pixels));
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.images.take_warnings()
    }

    /// Returns the number of quads and of draw calls in the last frame.
    pub fn counts(&self) -> (usize, usize) {
        (self.instances.len().saturating_sub(1), self.batches.len())
    }

    fn draw(&mut self, list: &DrawList, layout: Layout, target: &wgpu::Texture) {
        self.batch(list, layout.area.size());
        let bytes: &[u8] = bytemuck::cast_slice(&self.instances);
        if self.buffer.size() < bytes.len() as u64 {
            self.buffer = instance_buffer(&self.device, bytes.len().next_power_of_two());
        }
        self.queue.write_buffer(&self.buffer, 0, bytes);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        let (min, size) = (layout.area.min, layout.area.size());
        pass.set_viewport(min.x, min.y, size.x, size.y, 0.0, 1.0);
        pass.set_scissor_rect(min.x as u32, min.y as u32, size.x as u32, size.y as u32);
        let Pipelines { nearest, blended, .. } = &self.pipelines;
        pass.set_pipeline(if layout.is_whole() { nearest } else { blended });
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        for Batch { page, instances } in &self.batches {
            pass.set_bind_group(0, self.atlas.bind_group(*page), &[]);
            pass.draw(0..4, instances.clone());
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// `size` is that of the picture, in the window's pixels.
    fn batch(&mut self, list: &DrawList, size: Vec2) {
        let Self { atlas, images, instances, batches, .. } = self;
        let fit = list.fit_to_pixels(size / list.view().size);
        let to_clip = Affine2::from_translation(vec2(-1.0, 1.0))
            * Affine2::from_scale(vec2(2.0, -2.0) / size);
        instances.clear();
        instances.push(Instance::new(
            to_clip,
            Rect { min: Vec2::ZERO, max: size },
            [0; 4],
            list.background,
        ));
        batches.clear();
        let mut batch = Batch { page: 0, instances: 0..1 };
        images.for_each(
            list,
            |pixels| atlas.insert(pixels),
            |quad, picture| {
                let mut source = [0; 4];
                if let Some((region, picture)) = picture {
                    let Some(texels) = region.texels(picture.source) else { return };
                    source = texels;
                    if region.page != batch.page {
                        let end = batch.instances.end;
                        let next = Batch { page: region.page, instances: end..end };
                        batches.push(std::mem::replace(&mut batch, next));
                    }
                }
                let (place, area) = fit(quad);
                instances.push(Instance::new(to_clip * place, area, source, quad.color));
                batch.instances.end += 1;
            },
        );
        batches.push(batch);
    }
}

fn instance_buffer(device: &wgpu::Device, bytes: usize) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("quads"),
        size: bytes as u64,
        usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
