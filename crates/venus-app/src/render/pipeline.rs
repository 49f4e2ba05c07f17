//! The shader's pipelines, and the data of a quad as it reads it.

use bytemuck::{Pod, Zeroable};
use venus_2d::glam::Affine2;
use venus_2d::{Color, Rect};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The columns of the transform from the unit square to clip space.
    place: [f32; 6],
    /// The picture's left, top, width and height in the atlas. A plain fill has a size of 0.
    source: [u16; 4],
    color: [u8; 4],
    /// The corners of the rectangle that is filled in place of the unit square.
    area: [f32; 4],
}

impl Instance {
    pub fn new(
        place: Affine2,
        Rect { min, max }: Rect,
        source: [u16; 4],
        Color(color): Color,
    ) -> Self {
        Self { place: place.to_cols_array(), source, color, area: [min.x, min.y, max.x, max.y] }
    }
}

pub struct Pipelines {
    pub atlas_layout: wgpu::BindGroupLayout,
    /// Takes the nearest texel, as `Painter` does.
    pub nearest: wgpu::RenderPipeline,
    /// Blends the edges between texels, for a scale that isn't a whole number.
    pub blended: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let atlas_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("atlas"),
            entries: &[entry(0, texture), entry(1, sampler)],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&atlas_layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("quad.wgsl"));
        let pipeline = |fragment| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some("corner"),
                    compilation_options: Default::default(),
                    buffers: &[Some(wgpu::VertexBufferLayout {
                        array_stride: size_of::<Instance>() as u64,
                        step_mode: wgpu::VertexStepMode::Instance,
                        attributes: &wgpu::vertex_attr_array![
                            0 => Float32x4, 1 => Float32x2, 2 => Uint16x4, 3 => Unorm8x4,
                            4 => Float32x4
                        ],
                    })],
                },
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        format,
                        blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self { nearest: pipeline("nearest"), blended: pipeline("blended"), atlas_layout }
    }
}
