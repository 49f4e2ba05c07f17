//! Finds a graphics driver for the window, and presents frames to it.

use std::sync::{Arc, OnceLock};

use venus_2d::prelude::*;
use wgpu::{Backends, CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::Renderer;
use crate::host::{DRIVER_HINT, print_warning};
use crate::layout::{Layout, Scaling};

/// What became of a frame.
pub enum Presented {
    Shown,
    /// The window took no frame this time, as when it is covered.
    Skipped,
    /// The graphics card was reset or has failed, and the surface must be opened again.
    Lost(String),
}

pub struct Surface {
    pub renderer: Renderer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    window: Arc<Window>,
    failure: Arc<OnceLock<String>>,
}

impl Surface {
    pub fn open(
        window: &Arc<Window>,
        display: OwnedDisplayHandle,
        assets: &Assets,
    ) -> Result<Self> {
        // Starting OpenGL is slow, so it is only tried if nothing else works.
        let open = |backends| Self::open_with(backends, window, display.clone(), assets);
        open(Backends::PRIMARY).or_else(|_| open(Backends::GL)).map_err(|error| {
            print_warning(&format!("{error:#}"));
            anyhow!("there is no working graphics driver: {DRIVER_HINT}")
        })
    }

    fn open_with(
        backends: Backends,
        window: &Arc<Window>,
        display: OwnedDisplayHandle,
        assets: &Assets,
    ) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display))
        };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let surface =
            instance.create_surface(window.clone()).map_err(|error| anyhow!("{error}"))?;
        // In a browser too, WebGL's futures are ready at once.
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        }))
        .map_err(|error| anyhow!("{error}"))?;
        let formats = surface.get_capabilities(&adapter).formats;
        let format = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm]
            .into_iter()
            .find(|format| formats.contains(format));
        let (format, config) = format
            .zip(surface.get_default_config(&adapter, 1, 1))
            .context("it can't show 8-bit colour in this window")?;
        let config =
            wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::Fifo, ..config };

        let (renderer, failure) =
            (Renderer::new(&adapter, format, assets)?, Arc::<OnceLock<_>>::default());
        // wgpu would panic otherwise.
        let (errors, losses) = (failure.clone(), failure.clone());
        renderer.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            errors.get_or_init(|| error.to_string());
        }));
        renderer.device.set_device_lost_callback(move |_, reason| {
            losses.get_or_init(|| reason);
        });
        Ok(Self {
            renderer,
            surface,
            config,
            is_configured: false,
            window: window.clone(),
            failure,
        })
    }

    /// `size` is the window's size in physical pixels, which must not be zero.
    pub fn present(&mut self, list: &DrawList, size: Vec2, scaling: Scaling) -> Presented {
        let max_side = self.renderer.device.limits().max_texture_dimension_2d as f32;
        let size = (size * (max_side / size.max_element()).min(1.0)).floor().max(Vec2::ONE);
        let (width, height) = (size.x as u32, size.y as u32);
        if !self.is_configured || (width, height) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height, self.is_configured) = (width, height, true);
            self.surface.configure(&self.renderer.device, &self.config);
        }
        if let Some(reason) = self.failure.get() {
            return Presented::Lost(reason.clone());
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(
            current,
            CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated
        );
        match current {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                let layout = Layout::new(list.view().size, size, scaling);
                self.renderer.draw(list, layout, &frame.texture);
                self.window.pre_present_notify();
                self.renderer.queue.present(frame);
                Presented::Shown
            }
            CurrentSurfaceTexture::Lost => Presented::Lost("the window's surface was lost".into()),
            _ => Presented::Skipped,
        }
    }
}
