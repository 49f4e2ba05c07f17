//! Packs images into textures. A page doubles its size as it fills, and a new page is begun only
//! when the last is as large as the graphics card allows.

use guillotiere::{AtlasAllocator, Size};
use venus_2d::Pixels;
use venus_2d::prelude::*;

const FIRST_SIDE: u32 = 1024;
/// A page of this size takes 256 MB.
const MAX_SIDE: u32 = 8192;

/// Where an image is in the atlas.
pub struct Region {
    pub page: usize,
    origin: [u16; 2],
}

impl Region {
    /// Returns the left, top, width and height of a part of the image, in the page's whole texels, or
    /// `None` if that is empty.
    pub fn texels(&self, source: Rect) -> Option<[u16; 4]> {
        let ([left, top], size) = (self.origin, source.size());
        (size.min_element() >= 1.0).then(|| {
            [left + source.min.x as u16, top + source.min.y as u16, size.x as u16, size.y as u16]
        })
    }
}

struct Page {
    allocator: AtlasAllocator,
    texture: wgpu::Texture,
    bind_group: wgpu::BindGroup,
}

pub struct Atlas {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pub(super) max_side: u32,
    pages: Vec<Page>,
}

impl Atlas {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layout: &wgpu::BindGroupLayout) -> Self {
        let mut atlas = Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout.clone(),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            max_side: device.limits().max_texture_dimension_2d.min(MAX_SIDE),
            pages: Vec::new(),
        };
        atlas.add_page();
        atlas
    }

    pub fn bind_group(&self, page: usize) -> &wgpu::BindGroup {
        &self.pages[page].bind_group
    }

    pub fn insert(&mut self, Pixels { width, height, mut rgba, .. }: Pixels) -> Result<Region> {
        ensure!(
            width.max(height) <= self.max_side,
            "it is {width} by {height} pixels, and this graphics card allows {} on each side",
            self.max_side
        );
        let (page, [x, y]) = self.allocate(Size::new(width as i32, height as i32));
        // Blending two texels is only right with premultiplied alpha.
        for pixel in &mut rgba {
            let alpha = pixel[3];
            *pixel = (Color(*pixel) * Color([alpha, alpha, alpha, 255])).0;
        }
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..self.pages[page].texture.as_image_copy()
            },
            rgba.as_flattened(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        Ok(Region { page, origin: [x as u16, y as u16] })
    }

    fn allocate(&mut self, size: Size) -> (usize, [u32; 2]) {
        loop {
            for (index, page) in self.pages.iter_mut().enumerate() {
                if let Some(found) = page.allocator.allocate(size) {
                    return (index, found.rectangle.min.to_u32().to_array());
                }
            }
            let last = self.pages.pop().expect("an atlas always has a page");
            if last.texture.width() < self.max_side {
                self.add_grown(last);
            } else {
                self.pages.push(last);
                self.add_page();
            }
        }
    }

    fn add_page(&mut self) {
        let side = FIRST_SIDE.min(self.max_side);
        self.push(AtlasAllocator::new(Size::splat(side as i32)));
    }

    fn add_grown(&mut self, Page { mut allocator, texture: old, .. }: Page) {
        let size = Size::splat((2 * old.width()).min(self.max_side) as i32);
        // Growing splits the free space, which would keep out an image as large as the page.
        if allocator.is_empty() {
            allocator = AtlasAllocator::new(size);
        } else {
            allocator.grow(size);
        }
        let new = self.push(allocator);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(old.as_image_copy(), new.as_image_copy(), old.size());
        self.queue.submit([encoder.finish()]);
    }

    fn push(&mut self, allocator: AtlasAllocator) -> wgpu::Texture {
        let side = allocator.size().width as u32;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("atlas"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = texture.create_view(&Default::default());
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("atlas"),
            layout: &self.layout,
            entries: &[
                entry(0, wgpu::BindingResource::TextureView(&view)),
                entry(1, wgpu::BindingResource::Sampler(&self.sampler)),
            ],
        });
        self.pages.push(Page { allocator, texture: texture.clone(), bind_group });
        texture
    }
}
