using System;
using System.Runtime.InteropServices;
using UnityEngine;

/// <summary>Runs sample.hlsl, translated to GLSL, on Mesa's OpenGL with no window.</summary>
static class Gpu
{
    const string Egl = "libEGL.so.1", Gl = "libOpenGL.so.0";
    const int Surfaceless = 0x31DD, OpenGlApi = 0x30A2, MajorVersion = 0x3098, MinorVersion = 0x30FB, None = 0x3038;
    const int ComputeShader = 0x91B9, UniformBuffer = 0x8A11, StorageBuffer = 0x90D2, DynamicCopy = 0x88EA;
    const int Texture = 0x0DE1, MinFilter = 0x2801, Nearest = 0x2600, Rgba8 = 0x8058, Rgba = 0x1908, Bytes = 0x1401;

    [DllImport(Egl)] static extern IntPtr eglGetPlatformDisplay(int platform, IntPtr native, IntPtr attributes);
    [DllImport(Egl)] static extern bool eglInitialize(IntPtr display, IntPtr major, IntPtr minor);
    [DllImport(Egl)] static extern bool eglBindAPI(int api);
    [DllImport(Egl)] static extern IntPtr eglCreateContext(IntPtr display, IntPtr config, IntPtr shared, int[] attributes);
    [DllImport(Egl)] static extern bool eglMakeCurrent(IntPtr display, IntPtr draw, IntPtr read, IntPtr context);
    [DllImport(Gl)] static extern int glCreateShaderProgramv(int stage, int count, string[] sources);
    [DllImport(Gl)] static extern void glUseProgram(int program);
    [DllImport(Gl)] static extern void glGenBuffers(int count, [Out] int[] names);
    [DllImport(Gl)] static extern void glBindBufferBase(int target, int index, int buffer);
    [DllImport(Gl)] static extern void glBufferData(int target, long size, Vector4[] data, int usage);
    [DllImport(Gl)] static extern void glGetBufferSubData(int target, long offset, long size, [Out] Vector4[] data);
    [DllImport(Gl)] static extern void glTexParameteri(int target, int name, int value);
    [DllImport(Gl)]
    static extern void glTexImage2D(int target, int level, int stored, int width, int height, int border, int format, int type, int[] texels);
    [DllImport(Gl)] static extern void glDispatchCompute(int x, int y, int z);
    [DllImport(Gl)] static extern void glMemoryBarrier(int bits);
    [DllImport(Gl)] static extern int glGetError();

    public static void Start(string glsl)
    {
        IntPtr none = IntPtr.Zero, display = eglGetPlatformDisplay(Surfaceless, none, none);
        Test.Check(eglInitialize(display, none, none) && eglBindAPI(OpenGlApi), "EGL starts");
        IntPtr context = eglCreateContext(display, none, none, new[] { MajorVersion, 4, MinorVersion, 3, None });
        Test.Check(context != none && eglMakeCurrent(display, none, none, context), "there is OpenGL 4.3");
        glUseProgram(glCreateShaderProgramv(ComputeShader, 1, new[] { glsl }));
        var buffers = new int[2];
        glGenBuffers(2, buffers);
        glBindBufferBase(UniformBuffer, 0, buffers[0]);
        glBindBufferBase(StorageBuffer, 0, buffers[1]);
        glTexParameteri(Texture, MinFilter, Nearest);
    }

    /// <summary>Changes the pairs in place, by the globals that have been set.</summary>
    public static void Sample(Vector4[] pairs)
    {
        var tracks = (Texture2D)Shader.Globals["_TroddenTracks"];
        Vector4[] uniforms = { (Vector4)Shader.Globals["_TroddenMapping"], (Vector4)Shader.Globals["_TroddenArea"] };
        glTexImage2D(Texture, 0, Rgba8, tracks.width, tracks.width, 0, Rgba, Bytes, tracks.OnGpu);
        glBufferData(UniformBuffer, 32, uniforms, DynamicCopy);
        glBufferData(StorageBuffer, 16 * pairs.Length, pairs, DynamicCopy);
        glDispatchCompute(pairs.Length / 2, 1, 1);
        glMemoryBarrier(-1);
        glGetBufferSubData(StorageBuffer, 0, 16 * pairs.Length, pairs);
        Test.Check(glGetError() == 0, "the shader runs");
    }
}
